"""Build the fitted attributes of the Auto estimators, and score new rows with them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core.data import join
from .._core.types import Array
from .._evaluation import (
    Evaluation,
    evaluation_attributes,
    label_suspicion,
    score_quantiles,
)
from .._folds import fold_roles
from .._labels import Labels, summary_of
from .._tables import column_attributes, matched, names_of, remember_table
from .encoding import blend_scores, is_ours, reads_raw, table_of
from .fitting import FittedBlend
from .rule_table import rule_table

#: The attributes of AutoAUC that have an entry for every training row.
PER_ROW_ATTRIBUTES = (
    "held_out_scores_",
    "suspicion_",
    "_fold_roles_",
    "_evidence_groups_",
    "_training_table_",
)


def blend_attributes(
    table: Any,
    labels: Labels,
    fitted: FittedBlend,
    evaluation: Evaluation,
    is_alone: bool = True,
) -> dict[str, Any]:
    """Return the fitted attributes that all Auto estimators share.

    ``table`` is X, including any rule columns. ``is_alone`` is False for the model of
    one of several outcomes, whose parent estimator records the training table instead.
    """
    rules = [] if fitted.rules is None else list(fitted.rules.columns.positions)
    found = {
        "classes_": labels.classes,
        "findings_": list(fitted.labels.findings),
        "encoder_": fitted.encoder,
        "intercept_": np.array([fitted.intercept]),
        "members_": fitted.members,
        "weights_": fitted.weights,
        "member_aucs_": fitted.member_aucs,
        "held_out_scores_": fitted.held_out.scores,
        "forecast_scores_": fitted.held_out.forecast,
        "n_splits_": fitted.n_splits,
        "n_samples_fit_": len(fitted.sample.rows),
        "_blend_": fitted.blend,
        "_score_quantiles_": score_quantiles(fitted.held_out.filled, labels.weights),
        "_fold_roles_": fold_roles(fitted.held_out.folds, labels.n_rows),
        "_evidence_groups_": labels.groups,
        "_training_table_": remember_table(
            fitted.encoder, table, fitted.held_out.filled, rules=rules
        )
        if is_alone
        else None,
    }
    if labels.are_classes:
        found["_ranked_"] = summary_of(labels)
    return found | column_attributes(table) | evaluation_attributes(evaluation)


def row_attributes(
    table: Any,
    labels: Labels,
    fitted: FittedBlend,
    evaluation: Evaluation,
    is_alone: bool = True,
) -> dict[str, Any]:
    """Return AutoAUC's fitted attributes. For the arguments, see `blend_attributes`."""
    prior, rules, regrowth = evaluation.prior, fitted.rules, fitted.regrowth
    return blend_attributes(table, labels, fitted, evaluation, is_alone) | {
        "verdict_auc_": evaluation.verdict_auc,
        "unlabeled_prior_": prior and prior.estimate,
        "unlabeled_prior_interval_": prior and prior[1:],
        "suspicion_": label_suspicion(labels, fitted.held_out.filled),
        "n_samples_boosted_": len((regrowth or fitted.sample).rows),
        "rules_": rules and rule_table(rules, labels),
        "rule_agreement_": rules and rules.agreement,
        "_rule_columns_": rules and rules.columns,
        "_last_time_": _last_time(labels),
    }


def _last_time(labels: Labels) -> float:
    if (times := labels.given_times) is None:
        return -np.inf
    return float(
        times.values[join([*labels.sets, *(labels.verdicts or ())]).rows].max()
    )


def decision_columns(models: Sequence[Any], X: Any) -> Array:
    """Return a column of scores for each fitted model. All must share one encoder."""
    first = models[0]
    X = table_of(X, getattr(first, "feature_names_in_", ()))
    blends, table = [model._blend_ for model in models], encoder_input(first, X)
    scores = blend_scores(first.encoder_, blends, table, first.members, first.n_jobs)
    for column, model in zip(scores.T, models, strict=True):
        column += model.intercept_[0]
        if (rules := getattr(model, "_rule_columns_", None)) is not None:
            column += rules.score(X)
    return scores


def encoder_input(model: Any, table: Any) -> Any:
    """Return the columns of a new table that the model's encoder was fitted on."""
    is_named = hasattr(model, "feature_names_in_") and names_of(table) is not None
    if is_named and is_ours(model.encoder_) and not reads_raw(model.members):
        # TableEncoder selects its columns by name, so id columns may be absent.
        return table
    if (rules := getattr(model, "_rule_columns_", None)) is None:
        return matched(model, table)
    lacks_rules = table.shape[1] == len(rules.others) and not is_named
    return table if lacks_rules else matched(model, table, rules.others)
