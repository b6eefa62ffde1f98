"""Read the training labels of rows, or derive them from rules' votes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.data import semi_supervised_terms
from .._core.protocols import Comparison
from .._core.weak import VotedRows
from .._labels import (
    NEGATIVE,
    POSITIVE,
    UNLABELED,
    Labels,
    check_same_length,
    has_only_verdicts,
    read_labels,
    read_marked_labels,
    weighed_verdicts,
    with_marks,
    without_picked_auc,
)
from .._utils.wording import how_to_audit
from .rules import RuleVotes

_NO_LABELS = (
    "There are no labels, so there is no AUC. Agreement with the rules only shows that "
    "the model can predict their votes, and not that they are right. To learn the AUC, "
    "check random rows from {}."
)


@dataclass(frozen=True)
class LabelsFromRules(Labels):
    """Stand-in labels that rank rows with high vote totals above the other rows."""

    voted: VotedRows

    are_classes = are_of_single_rows = False

    def supervision(self, *_: Any, **__: Any) -> VotedRows:
        return self.voted


def read_row_labels(
    y: Any,
    sample_weight: Any,
    reviewed: Any,
    flagged: Any,
    votes: RuleVotes | None,
) -> Labels:
    """Return the training labels. With ``votes``, y may be None or all unlabeled."""
    if votes is None and (y is None or read_labels(y).values.tolist() == [UNLABELED]):
        raise ValueError(
            "AutoAUC requires y to be passed, but the target y is None or holds only "
            "one class, the unlabeled rows. With no labels and no rules, rank by "
            "novelty: AutoAUC(members=['novelty']).fit(X). Then check the top rows "
            "(review.plan_review), and fit again with the verdicts."
        )
    if votes is None:
        labels = read_marked_labels(y, sample_weight, reviewed, flagged)
        if POSITIVE not in labels.codes and has_only_verdicts(labels):
            raise ValueError(
                "The review found no positive, and none was known, so there is nothing "
                "to learn. Keep the first model, and check further rows."
            )
        return without_picked_auc(labels)
    if y is not None:
        labels = read_labels(y, sample_weight)
        check_same_length("X", len(votes.votes), labels.n_rows)
    if y is None or labels.values.tolist() == [UNLABELED]:
        return _labels_from(votes)
    return without_picked_auc(with_marks(labels, reviewed, flagged))


def _labels_from(votes: RuleVotes) -> LabelsFromRules:
    if (voted := votes.supervision()) is None:
        raise ValueError(
            "There are no labels, and the rules' votes are alike on every row or "
            "cancel out, so there is nothing to rank. Add a rule or some labels."
        )
    values, n_rows = np.array([NEGATIVE, POSITIVE]), len(votes.votes)
    return LabelsFromRules(
        values,
        voted.sets,
        n_rows,
        voted,
        weights=votes.weights,
        no_auc_reason=_NO_LABELS.format(how_to_audit()),
    )


def labels_that_judge_rules(labeled: Labels, learnt: Comparison) -> Comparison | None:
    """Return the labels by which rules can be weighted fairly, or None.

    Verdicts from reviewing only the top of the rules' own ranking do not qualify:
    within that selection the rules look useless.
    """
    if not has_only_verdicts(labeled):
        return learnt
    verdicts = weighed_verdicts(labeled) or []
    if labeled.chances is None or not all(verdicts):
        return None
    return Comparison(verdicts, semi_supervised_terms(2))
