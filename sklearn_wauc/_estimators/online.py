"""The stream estimators: SOLA, OAM, one-pass AUC and SPAM."""

from typing import Any

from .._base import (
    COUNT,
    SHARE,
    StreamRanker,
    seeded_generator,
    shared_docs,
    with_parameters,
)
from .._core.data import require_memory
from .._core.streams import BlockSola, OnePass, OnlineLearner, Reservoirs, RowSola, Spam
from .._utils.sklearn_private import StrOptions


@shared_docs
@with_parameters
class SOLA(StreamRanker):
    """Maximise AUC on a stream of positive, negative and unlabeled rows.

    It minimises the risk of :class:`SAMULT` in one pass, in time and memory linear
    in the columns, which it standardises itself. ``supervised_weight=1`` is SOLAM.

    Parameters
    ----------
    algorithm : {"block", "saddle"}, default="block"
        ``"saddle"`` is the published descent and ascent, a row at a time.
        ``"block"`` steps on up to 512 rows at once, and is far faster.
    $half_life
    $stream
    $verbose

    Attributes
    ----------
    $stream_attributes

    References
    ----------
    Z. Xie, "Weakly Labeled AUC Optimization", thesis, Nanjing University, 2023,
    chapter 3.

    Examples
    --------
    >>> from sklearn_wauc import SOLA
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> X, y = make_gaussian_ranking(1000, auc=0.9, random_state=0)
    >>> model = SOLA().partial_fit(X[:400], y[:400]).partial_fit(X[400:], y[400:])
    >>> round(model.score(X, y), 1)
    0.9
    """

    _constraints = {"algorithm": [StrOptions({"block", "saddle"})]}

    algorithm: str = "block"
    half_life: float | None = None
    alpha: float | str = "auto"
    supervised_weight: float = 0.9
    step_size: float = 1.0
    verbose: int = 0

    def _start(self, width: int) -> OnlineLearner:
        learner = BlockSola if self.algorithm == "block" else RowSola
        return learner(width, self._settings(half_life=self.half_life))


@shared_docs
@with_parameters
class OAM(StreamRanker):
    """Maximise AUC on a stream by hinge steps against samples of the other sets.

    Parameters
    ----------
    buffer_size : int, default=200
        The rows kept of each set. A saved model holds them as they are.
    $stream
    $random_state
    $verbose

    Attributes
    ----------
    $stream_attributes

    References
    ----------
    P. Zhao, S. Hoi, R. Jin and T. Yang, "Online AUC Maximization", ICML 2011.

    Examples
    --------
    >>> from sklearn_wauc import OAM
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> X, y = make_gaussian_ranking(1000, auc=0.9, random_state=0)
    >>> model = OAM().partial_fit(X[:400], y[:400]).partial_fit(X[400:], y[400:])
    >>> round(model.score(X, y), 1)
    0.9
    """

    _constraints = {"buffer_size": [COUNT]}

    buffer_size: int = 200
    alpha: float | str = "auto"
    supervised_weight: float = 0.9
    step_size: float = 1.0
    random_state: Any = None
    verbose: int = 0

    def _start(self, width: int) -> OnlineLearner:
        random = seeded_generator(self.random_state)
        return Reservoirs(width, self._settings(), self.buffer_size, random)


@shared_docs
@with_parameters
class OnePassAUC(StreamRanker):
    """Maximise AUC on a stream against the other sets' means and covariances.

    Each row costs time in the square of the number of columns.

    Parameters
    ----------
    $stream
    $verbose

    Attributes
    ----------
    $stream_attributes

    References
    ----------
    W. Gao, R. Jin, S. Zhu and Z.-H. Zhou, "One-Pass AUC Optimization", ICML 2013.

    Examples
    --------
    >>> from sklearn_wauc import OnePassAUC
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> X, y = make_gaussian_ranking(1000, auc=0.9, random_state=0)
    >>> model = OnePassAUC().partial_fit(X[:400], y[:400]).partial_fit(X[400:], y[400:])
    >>> round(model.score(X, y), 1)
    0.9
    """

    alpha: float | str = "auto"
    supervised_weight: float = 0.9
    step_size: float = 1.0
    verbose: int = 0

    def _start(self, width: int) -> OnlineLearner:
        require_memory(
            8 * width**2,
            f"OnePassAUC on {width:,} columns",
            "Use SOLA, or fewer columns.",
        )
        return OnePass(width, self._settings())


@shared_docs
@with_parameters
class SPAM(StreamRanker):
    """Maximise AUC on a stream by proximal steps, with an elastic-net penalty.

    The penalty is ``alpha * (l1_ratio * ||w||_1 + (1 - l1_ratio) * ||w||^2)``.

    Parameters
    ----------
    l1_ratio : float in [0, 1], default=0.0
        The share of the penalty that is L1.
    average : bool, default=True
        Whether the model is the mean of the iterates, which ranks better, or the
        last one, which keeps exact zeros.
    $stream
    $verbose

    Attributes
    ----------
    $stream_attributes

    References
    ----------
    M. Natole, Y. Ying and S. Lyu, "Stochastic Proximal Algorithms for AUC
    Maximization", ICML 2018.

    Examples
    --------
    >>> from sklearn_wauc import SPAM
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> X, y = make_gaussian_ranking(1000, auc=0.9, random_state=0)
    >>> model = SPAM().partial_fit(X[:400], y[:400]).partial_fit(X[400:], y[400:])
    >>> round(model.score(X, y), 1)
    0.9
    """

    _constraints = {"l1_ratio": [SHARE], "average": ["boolean"]}

    l1_ratio: float = 0.0
    average: bool = True
    alpha: float | str = "auto"
    supervised_weight: float = 0.9
    step_size: float = 1.0
    verbose: int = 0

    def _start(self, width: int) -> OnlineLearner:
        return Spam(width, self._settings(average=self.average), self.l1_ratio)
