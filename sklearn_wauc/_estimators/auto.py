"""AutoAUC: one call on a raw table, whatever the labels."""

from typing import Any, Self

from numpy.typing import ArrayLike

from .._auto import (
    BLEND_CONSTRAINTS,
    LACKS_VOTES,
    BlendSettings,
    build_dataset,
    decision_columns,
    evaluate_blend,
    finish_on_all_rows,
    fit_blend,
    no_labels,
    read_row_labels,
    read_rule_votes,
    row_attributes,
    set_blend_params,
    table_of,
)
from .._base import FlaggedRanker, shared_docs, with_parameters
from .._core.types import Array
from .._evaluation import calibration_of, percentiles_of
from .._labels import note_labels
from .._tables import with_time


@shared_docs
@with_parameters
class AutoAUC(FlaggedRanker):
    """Rank the rows of a raw table, from clean, noisy, positive-only or few labels.

    It encodes the table, fits linear, additive, kernel and tree models in folds, and
    blends them by how well each ranks the rows that it did not see.

    Parameters
    ----------
    $members
    rules : list of str or int, default=None
        The columns in which rules of thumb vote: +1, -1, and 0 or blank for no vote;
        True votes +1. They teach the model, with or without labels, and are no
        features. A scored table need not have them; if it does, the votes count too.
    $monotonic_cst
    max_fpr : float in (0, 1], default=1.0
        Below 1, the blend's weights favour the top of the list, down to this
        false-positive rate. `score` and the held-out AUCs are still of the whole list.
    $blend_effort

    Attributes
    ----------
    held_out_auc_ : float
        :func:`~sklearn_wauc.metrics.weak_auc_score` of the held-out scores, among rows
        whose labels came about alike; NaN if such labels are too few.
    $figure_attributes
    rules_ : list of dict, or None
        For each ``rule``: the shares of the rows on which it votes (``coverage``) and
        on which another votes against it (``conflicts``); its ``weight``, which sum to
        the rules' say beside the labels'; and the share of its votes that ``n_labels``
        labels bear out (``precision``), with a 95% interval (``low``, ``high``).
        That needs both kinds of label, and holds only for rows like the labelled ones.
    rule_agreement_ : float or None
        How well a model that sees no votes ranks held-out rows with high votes over
        those with low ones, from 0.5 to 1. It does not say that the rules are right.
    verdict_auc_ : float or None
        The held-out AUC of the reviewed rows alone, weighed by any chances, if they
        hold both verdicts. After checking just the top of a list it is low, as those
        rows are hard to tell apart.
    $forecast_scores
    suspicion_ : ndarray of shape (n_samples,)
        For each training row, from its held-out score: the chance that its label
        is wrong or, if unlabeled, that it is positive.
    unlabeled_prior_ : float or None
        The estimated share of positives among the unlabeled rows, if there are any.
        If a rule found the positives it is far too low, and its interval is 0 to 1.
    n_samples_boosted_ : int
        The number of rows that the histogram booster was fitted on. It is fitted last,
        on up to five times ``max_samples`` rows. The held-out AUC does not reflect
        those further rows.
    $prior_attributes
    $blend_attributes

    Examples
    --------
    >>> from sklearn_wauc import AutoAUC
    >>> rows = [[age, town] for age in range(20, 80) for town in ("Bern", "Basel")]
    >>> y = [int(age > 60 and town == "Bern") for age, town in rows]
    >>> model = AutoAUC().fit(rows, y)
    >>> model.held_out_auc_ > 0.95
    True
    >>> model.predict([[75, "Bern"], [30, "Bern"]])
    array([1, 0])
    """

    _constraints = BLEND_CONSTRAINTS | {"rules": ["array-like", None]}
    _allows_nan = True

    members: Any = "auto"
    encoder: Any = "auto"
    embedder: Any = None
    rules: Any = None
    monotonic_cst: Any = None
    cv: Any = "auto"
    max_fpr: float = 1.0
    max_samples: int = 200_000
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: int = 0

    __metadata_request__fit = {"groups": True, "time": True, "known_at": True}
    set_params = set_blend_params

    @shared_docs
    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        reviewed: ArrayLike | None = None,
        flagged: ArrayLike | None = None,
        time: ArrayLike | None = None,
        known_at: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank the rows. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may hold text, dates and gaps.
        y : array-like of shape (n_samples,), default=None
            +1 for positive, -1 for negative and 0 for unlabeled; or any two values, of
            which the greater is positive. With `rules`, or with
            ``members=["novelty"]``, it may be all 0 or left out.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.
        $groups
        $reviewed
        $flagged
        $time
            A period's rate of positives is not learnt, so that positives that are
            reported late do not make recent rows look safe.
        $known_at

        Returns
        -------
        self
            The fitted estimator.
        """
        marks = {
            "sample_weight": sample_weight,
            "reviewed": reviewed,
            "flagged": flagged,
        }
        with self._transaction(afresh=True):
            table, settings = table_of(X), BlendSettings.of(self)
            votes = read_rule_votes(table, self.rules, sample_weight)
            labels = no_labels(self.members, y, sample_weight, table.shape[0])
            labels = labels or read_row_labels(y, **marks, votes=votes)
            labels = with_time(labels, time, self.cv, self.encoder, known_at)

            dataset = build_dataset(table, labels, groups, settings, votes)
            labels = dataset.screened(labels)
            fitted = fit_blend(dataset, labels, settings, votes)
            del dataset  # to make room for the rows outside its sample
            fitted = finish_on_all_rows(fitted, labels, settings)
            evaluation = evaluate_blend(fitted)

            self._set_fitted(row_attributes(table, labels, fitted, evaluation))
            note_labels(self, y, **marks)
            self._report(f"held-out AUC {self.held_out_auc_:.4f}")
        return self

    @shared_docs
    def probability(
        self, X: Any, *, unlabeled_prior: float | str | None = None
    ) -> Array:
        """Return each row's chance of being positive, as ``score --probability`` does.

        It is a rising curve of the score, learnt from the held-out scores, and holds
        for rows like all those of training. `predict` does not use it.

        $rows
        $prior_argument

        Returns
        -------
        ndarray of shape (n_samples,)
            From 0 to 1.
        """
        scores, rules = self.decision_function(X), getattr(self, "_rule_columns_", None)
        curve = calibration_of(self, unlabeled_prior).curve
        table = table_of(X, getattr(self, "feature_names_in_", ()))
        if rules is not None and len(rules.present_in(table)) < len(rules.positions):
            raise ValueError(LACKS_VOTES)
        return curve(scores)

    @shared_docs
    def percentile(self, X: Any) -> Array:
        """Return each row's place among the training rows' held-out scores.

        Unlike a score it keeps its meaning when the model is fitted again: about 5% of
        rows like those of training lie above 95.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            From 0 to 100.
        """
        return percentiles_of(self, self.decision_function(X))

    def _decision(self, X: Any) -> Array:
        return decision_columns([self], X)[:, 0]
