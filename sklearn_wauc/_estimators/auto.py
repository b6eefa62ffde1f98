"""AutoAUC: an ensemble ranker for raw tables with weak labels on rows."""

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

    The estimator encodes the table and cross-validates linear, additive, kernel and
    tree models. Its score is a weighted sum of theirs, with ensemble weights that
    reflect how well each model ranks the rows it was not trained on.

    Parameters
    ----------
    $members
    rules : list of str or int, default=None
        The columns of X that hold the votes of heuristic rules (labelling functions). A
        vote is +1 or True for positive, -1 for negative, and 0 or blank to abstain. The
        votes supervise the model, with or without labels, and are not used as features.
        A table to be scored may lack these columns. If it has them, the votes are added
        to the score.
    $monotonic_cst
    max_fpr : float in (0, 1], default=1.0
        If below 1, the ensemble weights are chosen for the partial AUC up to this
        false-positive rate, which favours the top of the ranking. `score` and the
        held-out AUCs still measure the full AUC.
    $blend_effort

    Attributes
    ----------
    held_out_auc_ : float
        The :func:`~sklearn_wauc.metrics.weak_auc_score` of the out-of-fold scores. It
        compares only rows whose labels were obtained in the same way, and is NaN if
        there are too few such labels.
    $figure_attributes
    rules_ : list of dict, or None
        One dict for each of the `rules`, with these keys:

        - ``rule``: its name.
        - ``coverage``: the share of rows on which it votes.
        - ``conflicts``: the share of rows on which another rule contradicts it.
        - ``weight``: its weight. The weights sum to the share of the model that comes
          from the rules and not from the labels.
        - ``precision``: the share of its votes that agree with the labels, measured on
          ``n_labels`` rows, with a 95% interval from ``low`` to ``high``. It needs both
          positive and negative labels, and holds only for rows like the labelled ones.
    rule_agreement_ : float or None
        How well the features alone predict the votes, from 0.5 (chance) to 1. It is the
        out-of-fold AUC of ranking rows with high votes above rows with low votes. A
        high value does not show that the rules are right.
    verdict_auc_ : float or None
        The out-of-fold AUC among the ``reviewed`` rows, if they include both positives
        and negatives. The rows are weighted by their inverse sampling probabilities, if
        those were given. Expect a low value if only the top of a ranking was reviewed,
        because those rows are hard to tell apart.
    $forecast_scores
    suspicion_ : ndarray of shape (n_samples,)
        For a labelled training row, the probability that its label is wrong. For an
        unlabeled one, the probability that it is positive. Both are estimated from the
        out-of-fold scores.
    unlabeled_prior_ : float or None
        The estimated share of positives among the unlabeled rows, or None if there are
        none. If a rule selected the known positives, the estimate is far too low and
        its interval is (0, 1).
    n_samples_boosted_ : int
        The number of rows that the histogram booster was fitted on. That member is
        refitted last, on up to five times ``max_samples`` rows. The held-out AUC does
        not reflect the gain from the additional rows.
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
        """Fit the ensemble. If fitting fails, any previously fitted model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may contain text, dates and missing values.
        y : array-like of shape (n_samples,), default=None
            The labels: +1 for positive, -1 for negative and 0 for unlabeled. Any two
            distinct values also work, and the greater one is then positive. With
            `rules`, or with ``members=["novelty"]``, y may be all 0 or None.
        sample_weight : array-like of shape (n_samples,), default=None
            Sample weights. A weight of k counts as k copies of the row.
        $groups
        $reviewed
        $flagged
        $time
            If ``time`` is given, the rows are also reweighted to offset most of the
            differences between the periods' positive rates. Otherwise positives that
            are reported late would make recent rows look safe.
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
            del dataset  # frees memory for scoring the rows outside the sample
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
        """Return the probability that each row is positive.

        The probability is an increasing function of the score, calibrated on the
        out-of-fold scores. It holds for rows drawn like the training set as a whole.
        `predict` does not use it. The command ``score --probability`` gives the same
        values.

        $rows
        $prior_argument

        Returns
        -------
        ndarray of shape (n_samples,)
            The probabilities, from 0 to 1.
        """
        scores, rules = self.decision_function(X), getattr(self, "_rule_columns_", None)
        curve = calibration_of(self, unlabeled_prior).curve
        table = table_of(X, getattr(self, "feature_names_in_", ()))
        if rules is not None and len(rules.present_in(table)) < len(rules.positions):
            raise ValueError(LACKS_VOTES)
        return curve(scores)

    @shared_docs
    def percentile(self, X: Any) -> Array:
        """Return each row's percentile among the out-of-fold training scores.

        Unlike a raw score, a percentile keeps its meaning when the model is refitted:
        about 5% of rows like the training rows lie above 95.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            The percentiles, from 0 to 100.
        """
        return percentiles_of(self, self.decision_function(X))

    def _decision(self, X: Any) -> Array:
        return decision_columns([self], X)[:, 0]
