"""AutoBagAUC: an ensemble ranker for raw tables with labels on bags of rows."""

from typing import Any, Self

from numpy.typing import ArrayLike

from .._auto import (
    BLEND_CONSTRAINTS,
    BlendSettings,
    bag_attributes,
    build_dataset,
    decision_columns,
    encoder_input,
    finish_on_all_rows,
    fit_bags,
    fit_blend,
    set_blend_params,
    table_of,
)
from .._base import BagRanker, shared_docs, with_parameters
from .._core.types import Array
from .._core.weak import pool
from .._evaluation import calibration_of, evaluate, percentiles_of
from .._labels import read_labels_on_bags
from .._tables import refuse_log_as_bags, with_time
from .._utils.sklearn_private import StrOptions


@shared_docs
@with_parameters
class AutoBagAUC(BagRanker):
    """Rank the rows and the bags of a raw table, when only bags are labelled.

    This is :class:`AutoAUC` for multiple-instance learning. y has two columns, [bag
    label, bag id], and :func:`encode_bags` builds it. The label 0 marks an unlabeled
    bag. If y has one column, each row is a bag of its own. `decision_function` and
    `predict` work on rows, and `score` works on bags.

    The estimator learns whether a bag's label is due to a single row or to all of them.
    A second ensemble then scores each bag from its rows' scores and from summary
    statistics of their columns.

    Parameters
    ----------
    pooling : {"auto", "max", "mean"}, default="auto"
        How to score a bag. ``"auto"`` uses the second ensemble. ``"max"`` and
        ``"mean"`` use the maximum and the mean of its rows' scores.
    $members
    $monotonic_cst
        With constraints, a bag's score combines only the maximum and the mean of its
        rows' scores.
    $blend_effort

    Attributes
    ----------
    pooling_ : {"max", "mean"}
        The value of `pooling` or, for ``"auto"``, whichever of the two ranks the
        held-out bags better.
    bag_members_ : list of str
        The members of the ensemble that scores bags. They can be models fitted on the
        bags' summary statistics, ``"set_kernel"``, and the ``"max"`` and the ``"mean"``
        of the rows' scores.
    bag_weights_ : ndarray of shape (n_bag_members,)
        The ensemble weights of `bag_members_`, which sum to 1.
    held_out_auc_ : float
        The AUC of `held_out_bag_scores_`, or NaN if there are too few bags.
    $figure_attributes
    forecast_scores_ : ndarray of shape (n_bags,), or None
        With ``time``, each bag's score from a model fitted on earlier periods. It is
        NaN for the earlier half of the bags, which is used only for training.
    held_out_bag_scores_ : ndarray of shape (n_bags,)
        The out-of-fold score of each training bag, in order of first appearance. It is
        NaN for a bag that `cv` never tests.
    n_rounds_ : int
        The number of reweighting rounds. It is 1 if the model was refitted with more
        weight on the rows that explain their bag's label, and 0 otherwise.
    $blend_attributes

    Examples
    --------
    >>> from sklearn_wauc import AutoBagAUC, datasets
    >>> source = datasets.make_gaussian_ranking(2000, auc=0.99, random_state=0)
    >>> X, y, truth = datasets.make_bags(*source, bag_size=5, random_state=0)
    >>> model = AutoBagAUC().fit(X, y)
    >>> model.held_out_auc_ > 0.85
    True
    >>> deciding = model.deciding_rows(X, y)
    >>> bool((truth[deciding] == y[deciding, 0]).mean() > 0.9)
    True
    """

    _constraints = BLEND_CONSTRAINTS | {
        "pooling": [StrOptions({"auto", "max", "mean"})]
    }
    _allows_nan = True
    __metadata_request__fit = {"groups": True, "time": True}
    set_params = set_blend_params

    pooling: str = "auto"
    members: Any = "auto"
    encoder: Any = "auto"
    embedder: Any = None
    monotonic_cst: Any = None
    cv: Any = "auto"
    max_samples: int = 200_000
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: int = 0

    @shared_docs
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Fit both ensembles. If fitting fails, any previously fitted model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may contain text, dates and missing values.
        y : array-like of shape (n_samples, 2) or (n_samples,)
            Each row's [bag label, bag id].
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row within its bag. All bags have the same total weight.
            A bag's size is its number of rows with non-zero weight.
        $groups
        $time
            The time of a bag is that of its latest row.

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            table, settings = table_of(X), BlendSettings.of(self)
            labels = read_labels_on_bags(y, sample_weight).require_two()
            labels = with_time(labels, time, self.cv, self.encoder)

            dataset = build_dataset(table, labels, groups, settings)
            refuse_log_as_bags(dataset.dates, labels.bags.bag_of_row)
            labels = dataset.screened(labels)
            rows = finish_on_all_rows(
                fit_blend(dataset, labels, settings), labels, settings
            )
            bags = fit_bags(dataset, labels, rows, self.pooling, settings)
            evaluation = evaluate(rows.labels, bags.held_out)

            self._set_fitted(bag_attributes(table, labels, bags, evaluation))
            self._report(f"held-out AUC {self.held_out_auc_:.4f}")
        return self

    @shared_docs
    def bag_probability(
        self, X: Any, bags: ArrayLike, *, unlabeled_prior: float | str | None = None
    ) -> Array:
        """Return the probability that each bag is positive.

        The command ``score --probability`` gives the same values.

        $bags
        $prior_argument

        Returns
        -------
        ndarray of shape (n_bags,)
            The probabilities, in the order in which the bags first appear.
        """
        scores = self.bag_decision_function(X, bags)
        return calibration_of(self, unlabeled_prior).curve(scores)

    def _decision(self, X: Any) -> Array:
        return decision_columns([self], X)[:, 0]

    def _bag_scores(
        self, X: Any, scores: Array, bag_of_row: Array, weights: Array | None
    ) -> Array:
        if self._bag_blend_ is None:
            return pool(scores, bag_of_row, self.pooling_, weights)
        table = encoder_input(self, table_of(X, getattr(self, "feature_names_in_", ())))
        return self._bag_intercept_ + self._bag_blend_.score_table(
            self.encoder_, self._blend_, table, scores, bag_of_row, weights
        )

    @shared_docs
    def percentile(self, X: Any) -> Array:
        """Return each row's percentile among the training rows, as in ``AutoAUC``.

        $rows

        Returns
        -------
        ndarray of shape (n_samples,)
            The percentiles, from 0 to 100.
        """
        return percentiles_of(self, self.decision_function(X))
