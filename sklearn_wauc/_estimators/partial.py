"""PartialAUC: training for the top of the ranking."""

from typing import Any

from .._base import SHARE, BoxRanker, Kernel, LearningRanker, shared_docs
from .._core.curves import Box
from .._core.data import Features, RowSet, counted, purified, semi_supervised_terms
from .._core.linear import Objective, hard_risk, sharpnesses, turn_toward, weighted_risk
from .._core.types import Array
from .._labels import LabeledSets, needed_shares


@shared_docs
class PartialAUC(BoxRanker, LearningRanker):
    """Maximise the area under the ROC curve where FPR is low and TPR high.

    It starts from the full-AUC model and turns it toward the rows that decide the
    box: the highest-scored negatives and the lowest-scored positives. If that lowers
    the training partial AUC, the start is kept.

    Parameters
    ----------
    max_fpr : float in (0, 1], default=0.1
        The highest false-positive rate that matters.
    min_tpr : float in [0, 1), default=0.0
        The lowest true-positive rate that matters; 0 gives one-way partial AUC.
    weighting : {"hard", "poly", "exp"}, default="hard"
        ``"hard"`` trains on just those rows. The others weigh every row by how
        wrong its score is, t in [0, 1]: ``t ** (1 / (sharpness - 1))`` or
        ``1 - exp(-sharpness * t)``.
    sharpness : float or "auto", default="auto"
        Above 2 for ``"poly"``, above 0 for ``"exp"``. ``"auto"`` tries three, and
        keeps the best for the box on the training rows.
    $needed_prior
    $penalty
    $kernel
    max_iter : int, default=1000
        The most steps of the solver.
    tol : float, default=1e-3
        The solver stops once its gradient has shrunk by this factor.
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    sharpness_ : float or None
        The sharpness used; ``None`` for hard weighting.
    alpha_ : float
        The penalty of the full-AUC start.
    $attributes
    $kernel_attributes

    References
    ----------
    Z. Yang, "AUC Optimization in Complex Scenarios", talk, 2022.

    Examples
    --------
    >>> from sklearn_wauc import PartialAUC
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> X, y = make_gaussian_ranking(4000, auc=0.95, random_state=0)
    >>> round(PartialAUC(max_fpr=0.1).fit(X, y).score(X, y), 1)
    0.7
    """

    _constraints = {"unlabeled_prior": [SHARE, None]}

    def __init__(
        self,
        *,
        max_fpr: float = 0.1,
        min_tpr: float = 0.0,
        weighting: str = "hard",
        sharpness: float | str = "auto",
        unlabeled_prior: float | None = None,
        penalty: str = "adaptive",
        alpha: float | str = "auto",
        damp_outliers: bool | str = "auto",
        kernel: Kernel = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        n_components: int | str | None = "auto",
        max_iter: int = 1000,
        tol: float = 1e-3,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.max_fpr = max_fpr
        self.min_tpr = min_tpr
        self.weighting = weighting
        self.sharpness = sharpness
        self.unlabeled_prior = unlabeled_prior
        self.penalty = penalty
        self.alpha = alpha
        self.damp_outliers = damp_outliers
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _learn(self, features: Features, labeled: LabeledSets) -> tuple[Array, float]:
        box = Box(
            self.max_fpr, self.min_tpr, needed_shares(labeled, self.unlabeled_prior)
        )
        learner = self._learner(features, labeled.sets)
        ridge = learner.square(learner.sets, semi_supervised_terms(len(labeled.sets)))
        given = counted(labeled.sets)
        space, (lower, higher) = learner.features.only([given[0], given[-1]])
        best, self.alpha_ = ridge.solution.coef, ridge.alpha
        scores = space.dot(best)
        risks = self._risks(box, lower, higher, scores)
        self.sharpness_, best_area = next(iter(risks)), box.area(scores, higher, lower)
        for sharpness, risk in risks.items():
            coef = learner.note(
                turn_toward(risk, space, lower, higher, box, ridge, self._stopping())
            )
            area = box.area(space.dot(coef), higher, lower)
            if area > best_area + 1e-12:
                best, best_area, self.sharpness_ = coef, area, sharpness
        return self._model(learner, best, features, labeled.sets)

    def _choose_loss(self, is_table: bool) -> str:
        return "square"  # of the start

    def _risks(
        self, box: Box, lower: RowSet, higher: RowSet, scores: Array
    ) -> dict[float | None, Objective]:
        if self.weighting == "hard":
            return {None: hard_risk(box, lower, higher)}
        values = sharpnesses(self.weighting, self.sharpness)
        sets = purified(lower, higher, scores, box.purity)
        return {
            v: weighted_risk(self.weighting, v, self.min_tpr > 0, *sets) for v in values
        }
