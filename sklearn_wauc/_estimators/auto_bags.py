"""AutoBagAUC: one call on a raw table whose rows come in labelled bags."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._base import (
    BagRanker,
    midpoint_intercept,
    seeded_generator,
    shared_docs,
    warn_if_misaligned,
    with_parameters,
)
from .._core.data import Features, semi_supervised_terms, typical_means
from .._core.types import Array
from .._core.weak import WitnessedBags, pool
from .._engine import Problem
from .._labels import LabelsOnBags, check_weights, group_by_label
from .._members import BagRows
from .._tables import rows_of
from .._utils.sklearn_private import StrOptions
from ..metrics._shared import by_bag
from .bag_blend import BagBlend, fit_bag_blend
from .blended import ROWS_AT_ONCE, BlendedRanker, auc_of_tested
from .folded import Given
from .row_labels import SUPERVISED_WEIGHT


@shared_docs
@with_parameters
class AutoBagAUC(BagRanker, BlendedRanker):
    """Rank the rows and the bags of a raw table, when only bags are labelled.

    It is :class:`AutoAUC` for a y of [bag label, bag id], which :func:`encode_bags`
    builds. Label 0 marks an unlabeled bag, and with one column each row is a bag.
    `decision_function` and `predict` work on rows, and `score` on bags.

    It learns whether one row or all of them make a bag's label. A second blend then
    scores each bag, from its rows' scores and from a summary of their columns.

    Parameters
    ----------
    pooling : {"auto", "max", "mean"}, default="auto"
        A bag's score is that second blend's, its rows' highest, or their mean.
    $blend

    Attributes
    ----------
    pooling_ : {"max", "mean"}
        The `pooling`, or for ``"auto"`` the one that ranks held-out bags better.
    bag_members_ : list of str
        What a bag's score is made of: members fitted to the summaries,
        ``"set_kernel"``, and the ``"max"`` and the ``"mean"`` of its rows' scores.
    bag_weights_ : ndarray of shape (n_bag_members,)
        Their weights, which sum to 1.
    held_out_auc_ : float
        The AUC of `held_out_bag_scores_`; NaN if the bags are too few for that.
    held_out_bag_scores_ : ndarray of shape (n_bags,)
        Each training bag's score from models that saw none of its rows, in the order
        in which the bags first appear. It is NaN if `cv` never tests the bag.
    n_rounds_ : int
        1 if rows that single out their bags were weighed up in a second fit, else 0.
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

    _constraints = BlendedRanker._constraints | {
        "pooling": [StrOptions({"auto", "max", "mean"})]
    }
    balance_bags = True
    __metadata_request__fit = {"groups": True}

    pooling: str = "auto"
    members: Any = "auto"
    encoder: Any = "auto"
    embedder: Any = None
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
    ) -> Self:
        """Learn to rank the rows and the bags. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {data frame, array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows, which may hold text, dates and gaps.
        y : array-like of shape (n_samples, 2) or (n_samples,)
            Each row's [bag label, bag id].
        sample_weight : array-like of shape (n_samples,), default=None
            A row's weight within its bag. Every bag weighs the same, and its size is
            its number of rows that have weight.
        $groups

        Returns
        -------
        self
            The fitted estimator.
        """
        with self._transaction(afresh=True):
            warn_if_misaligned(X, y=y, sample_weight=sample_weight, groups=groups)
            X, random = self._table(X, reset=True), seeded_generator(self.random_state)
            labeled = self._read_bags(X.shape[0], y, sample_weight)
            self._note_labels(labeled.require_two())
            weights = check_weights(sample_weight, X.shape[0])
            has_bags = labeled.bags.ids is not None
            if has_bags and weights is not None:
                weights = _shares_in_bags(weights, labeled.bags.bag_of_row)
                labeled = self._read_bags(X.shape[0], y, weights)
            supervision = _supervision_of(labeled, weights)
            given = Given(X, weights, groups, y if has_bags else None)
            problem = self._problem(given, supervision, random)
            self._screen(problem, labeled)
            training = self._fit_blend(problem, supervision, random, int(has_bags))
            self.n_rounds_ = training.n_rounds
            final = self._place_scores(
                X, training.held_out, problem.distinct.sample, labeled.outer
            )
            self._fit_bags(X, labeled, supervision, problem, final, weights, random)
        return self

    def _screen(self, problem: Problem, labeled: LabelsOnBags) -> None:
        """Warn of labels that look picked or swapped, from one row of each bag."""
        if len(labeled.sets) == 3:
            rows = problem.distinct.sample.rows
            firsts = np.unique(labeled.units(rows), return_index=True)[1]
            normal = problem.views.normal[problem.distinct.places[firsts]]
            ranks = labeled.row_codes[rows[firsts]] + 1
            self._screened(
                Features(normal), group_by_label(labeled.values, ranks, None)
            )

    def _fit_bags(
        self,
        X: Any,
        labeled: LabelsOnBags,
        supervision: WitnessedBags,
        problem: Problem,
        final: Array,
        weights: Array | None,
        random: np.random.Generator,
    ) -> None:
        """Choose how to score bags, and judge that on held-out ones."""
        bag_of_row, is_untested = (
            labeled.bags.bag_of_row,
            np.isnan(self.held_out_scores_),
        )
        scores = np.where(is_untested, final, self.held_out_scores_)
        tested = [rows[~is_untested[rows.rows]] for rows in supervision.sets]
        aucs = supervision.aucs(tested, scores)
        better = "mean" if aucs["mean"] > aucs["max"] else "max"
        self.pooling_ = better if self.pooling == "auto" else self.pooling
        self.bag_members_, self.bag_weights_ = [self.pooling_], np.ones(1)
        self._bag_blend_: BagBlend | None = None
        self._bag_intercept_ = 0.0
        held_out = pool(scores, bag_of_row, self.pooling_, weights)
        held_out[bag_of_row[is_untested]] = np.nan
        if self.pooling == "auto" and labeled.bags.ids is not None:
            self._report("fitting the bags' summaries")
            found = fit_bag_blend(
                problem, supervision, scores, self.members, random, self.n_jobs
            )
            self._bag_blend_ = found.model
            self.bag_members_, self.bag_weights_ = found.members, found.weights
        bag_scores = self._bag_scores(X, final, bag_of_row, weights)
        if self._bag_blend_ is not None:
            held_out = bag_scores.copy()  # bags outside the sample were held out
            held_out[found.bags] = found.held_out
        by_label = by_bag(labeled.bags, [], "max", weights)[0]
        shift = midpoint_intercept(typical_means(bag_scores, by_label.outer))[0]
        if self._bag_blend_ is None:
            self.intercept_, final = self.intercept_ + shift, final + shift
            self.held_out_scores_ += shift
        else:
            self._bag_intercept_ = float(shift)
        self.held_out_auc_ = auc_of_tested(held_out, *by_label.outer)
        self._report(f"held-out AUC {self.held_out_auc_:.4f}")
        by_appearance = np.unique(bag_of_row, return_index=True)[1].argsort()
        self.held_out_bag_scores_ = held_out[by_appearance] + shift
        self._remember_bags(labeled.bags, final)

    def _bag_scores(
        self, X: Any, scores: Array, bag_of_row: Array, weights: Array | None
    ) -> Array:
        if self._bag_blend_ is None:
            return pool(scores, bag_of_row, self.pooling_, weights)
        table = self._read(self._table(X, reset=False))
        counts = _shares_in_bags(weights, bag_of_row)
        order = np.argsort(bag_of_row, kind="stable")
        order = order[counts[order] > 0]
        # A chunk ends where a bag does.
        starts = np.unique(
            bag_of_row[order].searchsorted(bag_of_row[order[::ROWS_AT_ONCE]])
        )
        found = np.zeros(bag_of_row.max() + 1)
        for start, stop in pairwise([*starts, len(order)]):
            rows = order[start:stop]
            views = self._blend_.views(self._encoded(rows_of(table, rows)))
            bags, numbers = np.unique(bag_of_row[rows], return_inverse=True)
            in_bags = BagRows(np.arange(len(rows)), numbers, counts[rows], scores[rows])
            found[bags] = self._bag_blend_.score(views, in_bags)
        return found + self._bag_intercept_


def _shares_in_bags(weights: Array | None, bag_of_row: Array) -> Array:
    """Weights that sum, in each bag, to its number of rows that have any.

    New rows come without weights. If those changed a bag's size, a weight for each
    class would give the label away.
    """
    if weights is None:
        return np.ones(len(bag_of_row))
    sizes, totals = (
        np.bincount(bag_of_row, v)[bag_of_row] for v in (weights > 0, weights)
    )
    return (weights * sizes / np.where(totals, totals, 1)).round(6)


def _supervision_of(labeled: LabelsOnBags, weights: Array | None) -> WitnessedBags:
    supervision = WitnessedBags(
        labeled.sets,
        semi_supervised_terms(len(labeled.sets), SUPERVISED_WEIGHT),
        labeled.bags.bag_of_row,
        _shares_in_bags(weights, labeled.bags.bag_of_row),
        (labeled.codes[0], labeled.codes[-1]),
    )
    if labeled.bags.ids is None:
        supervision.units = None
    return supervision
