"""BoostedAUC: LightGBM's trees on the pair losses."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors

from .._auto import BlendSettings, build_dataset
from .._base import (
    AUTO,
    COUNT,
    POSITIVE_NUMBER,
    SHARE,
    FlaggedRanker,
    midpoint_intercept,
    shared_docs,
    with_parameters,
)
from .._core.data import (
    Features,
    RowSet,
    Scale,
    Terms,
    join,
    openmp_count,
    openmp_threads,
    typical_means,
)
from .._core.losses import LOSSES, Loss, get_loss
from .._core.protocols import Comparison
from .._core.types import Array, Matrix
from .._engine import Problem, Progress
from .._labels import SUPERVISED_WEIGHT, positives_over_the_rest, read_marked_labels
from .._members import PairBooster, PairTreesFit
from .._utils.sklearn_private import Interval, StrOptions

_TREES_PER_STAGE, _MOST_STAGES = 15, 200


@shared_docs
@with_parameters
class BoostedAUC(FlaggedRanker):
    """Boosted trees that minimise a loss on pairs. Fitting needs the extra ``trees``.

    With the exponential loss its objective is RankBoost's, and with `n_neighbors` too,
    SSRankBoost's. X holds numbers, which may be NaN.

    Parameters
    ----------
    loss : str or Loss, default="exponential"
        Any loss of :func:`~sklearn_wauc.losses.get_loss`, or your own.
    n_estimators : int or "auto", default="auto"
        The number of trees. ``"auto"`` stops, by 3,000, when the AUC on held-out
        folds stops rising, and then fits all rows.
    learning_rate : float, default=0.03
        The factor on each tree.
    num_leaves : int, default=8
        The most leaves of a tree; 2 gives RankBoost's stumps.
    supervised_weight : float in [0, 1] or "auto", default="auto"
        The weight of ranking positives over negatives. The rest goes to the terms
        with unlabeled rows. It has no effect unless all three sets are present.
        ``"auto"`` is 0.9, but takes negatives that look picked as unlabeled.
    n_neighbors : int, default=0
        If positive, each labelled row lends its label to this many unlabeled rows,
        the nearest by their columns' normal scores. Those are then ranked among
        themselves, and the other unlabeled rows not at all.
    cv : int, splitter or iterable of splits, default=4
        The folds for ``n_estimators="auto"``, made as :class:`AutoAUC` makes them.
    n_jobs : int, default=None
        LightGBM's threads. ``None`` takes as many as BLAS may use. A forked process
        takes one, since OpenMP's threads do not survive a fork.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and the columns that each split may use.
    $verbose

    Attributes
    ----------
    n_estimators_ : int
        The number of trees.
    held_out_auc_ : float
        The weak AUC on the folds; NaN if there were none.
    intercept_ : ndarray of shape (1,)
        Puts zero midway between the highest and lowest sets' mean scores.
    classes_ : ndarray of shape (2,)
        The labels of the lowest and the highest set.
    $findings
    n_features_in_ : int
        The number of columns seen in fitting.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had text names.

    References
    ----------
    Y. Freund, R. Iyer, R. Schapire and Y. Singer, "An Efficient Boosting Algorithm
    for Combining Preferences", JMLR, 2003.

    M. Amini, T. Truong and C. Goutte, "A Boosting Algorithm for Learning Bipartite
    Ranking Functions with Partially Labeled Data", SIGIR, 2008.
    """

    _constraints = {
        "loss": [StrOptions(set(LOSSES)), Loss],
        "supervised_weight": [AUTO, SHARE],
        "n_estimators": [AUTO, COUNT],
        "learning_rate": [POSITIVE_NUMBER],
        "num_leaves": [Interval(Integral, 2, 131_072, closed="both")],
        "n_neighbors": [Interval(Integral, 0, None, closed="left")],
    }

    _allows_nan = True
    __metadata_request__fit = {"groups": True}

    loss: str | Loss = "exponential"
    n_estimators: int | str = "auto"
    learning_rate: float = 0.03
    num_leaves: int = 8
    supervised_weight: float | str = "auto"
    n_neighbors: int = 0
    cv: Any = 4
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: int = 0

    @shared_docs
    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        reviewed: ArrayLike | None = None,
        flagged: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank the rows. If that fails, an earlier model is kept.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        $labels
        $groups
        $reviewed
        $flagged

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
            X, settings = self._features(X, reset=True).source, BlendSettings.of(self)
            labels = read_marked_labels(y, **marks)
            dataset = build_dataset(X, labels, groups, settings)
            labels = dataset.screened(labels, self._pools_picked_negatives())
            may_correct = self._pools_picked_negatives() or labels.channels is not None
            supervision = labels.supervision(
                dataset.rank if may_correct else None, self._supervised_weight()
            )
            seed, problem = settings.draw_seed(), dataset.problem
            self.n_estimators_, self._model_, held_out = self._boost(
                problem.labelled(supervision.sets, supervision.terms), seed
            )
            scores = self._model_.score(X)
            # A hedge is a second model. As one more term, trees would follow it fully.
            if share := supervision.hedge_share:
                hedging = problem.labelled(*positives_over_the_rest(labels))
                _, self._hedge_, hedged = self._boost(hedging, seed)
                added, everyone = self._hedge_.score(X), join(labels.sets)
                spreads = [Scale.of(each, everyone).spread for each in (scores, added)]
                factor = self._hedge_factor_ = (
                    share / (1 - share) * spreads[0] / spreads[1]
                )
                scores, held_out = scores + factor * added, held_out + factor * hedged
            self._note_labels(labels)
            self.held_out_auc_ = labels.auc_of_rows(held_out)
            self.intercept_ = midpoint_intercept(typical_means(scores, labels.outer))
        return self

    def _boost(self, problem: Problem, seed: int) -> tuple[int, PairTreesFit, Array]:
        """The number of trees, the trees, and the user's rows' held-out scores."""
        count: Any = self.n_estimators
        held_out = np.full(problem.n_rows, np.nan)
        if count == "auto":
            progress = self._search(problem, seed)
            count, held_out = progress.best() * _TREES_PER_STAGE, progress.held_out()
        booster = self._booster(problem, problem.whole, seed)
        booster.grow(count)
        return count, booster.model(), problem.distinct.scatter(held_out)

    def _supervised_weight(self) -> float:
        is_auto = self.supervised_weight == "auto"
        return SUPERVISED_WEIGHT if is_auto else float(self.supervised_weight)

    def _pools_picked_negatives(self) -> bool:
        return self.supervised_weight == "auto"

    def _scores(self, features: Features) -> Array:
        scores = self._model_.score(features.source) + self.intercept_[0]
        if hasattr(self, "_hedge_"):
            scores += self._hedge_factor_ * self._hedge_.score(features.source)
        return scores

    def _search(self, problem: Problem, seed: int) -> Progress:
        parts = [problem.part(train) for train, _ in problem.folds]
        boosters = [self._booster(problem, part, seed) for part in parts]
        progress = Progress(problem)
        for stage in range(1, _MOST_STAGES + 1):
            self._report(f"{stage * _TREES_PER_STAGE} trees in each fold")
            scores = [booster.grow(_TREES_PER_STAGE) for booster in boosters]
            if not progress.record(scores):
                break
        return progress

    def _booster(self, problem: Problem, part: Comparison, seed: int) -> PairBooster:
        if self.n_neighbors and len(part.sets) == 3 and all(part.sets):
            part = self._with_lent_labels(problem.views.normal, *part.sets)
        settings = {
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            "num_threads": openmp_count(self.n_jobs),
            "seed": seed,
        }
        return PairBooster(problem.views.encoded, part, get_loss(self.loss), settings)

    def _with_lent_labels(
        self, X: Array, negatives: RowSet, unlabeled: RowSet, positives: RowSet
    ) -> Comparison:
        count = min(self.n_neighbors, len(unlabeled))
        search = NearestNeighbors(n_neighbors=count).fit(X[unlabeled.rows])
        sets = [negatives, positives]
        for lenders in negatives, positives:
            with openmp_threads(self.n_jobs):
                mass = search.kneighbors_graph(X[lenders.rows]).T @ lenders.mass
            sets.append(RowSet(unlabeled.rows, mass)[mass > 0])
        weight = self._supervised_weight()
        return Comparison(sets, Terms.of(4, [(weight, 1, 0), (1 - weight, 3, 2)]))
