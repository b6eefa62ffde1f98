"""Fitting an ordinary estimator from passes over chunks."""

from typing import Any, TypeVar

import numpy as np

from .._base import (
    cannot_take,
    check_features,
    chosen_loss,
    fit_from,
    pools_picked_negatives,
)
from .._core.data import DIRECT_LIMIT
from .._core.losses import SquareLoss, get_loss
from .._estimators.auto import AutoAUC
from .._estimators.ordered_sets import UmAUC
from .._estimators.pnu import PNUAUC
from .._estimators.samult import SAMULT
from .._estimators.wsauc import WSAUC
from .._labels import Labels, as_array
from ._chunks import ChunkLabels, Chunks, is_lazy, refuse_declared_order
from ._features import RemoteFeatures, survey
from ._learner import RemoteLearner  # noqa: F401  (which registers itself)
from ._reading import Reader
from ._sampled import fit_on_a_sample

Supported = TypeVar("Supported", AutoAUC, SAMULT, PNUAUC, UmAUC, WSAUC)


def fit(
    estimator: Supported,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    reviewed: Any = None,
    **others: Any,
) -> Supported:
    """Fit on data that stay on their workers, with Dask's current scheduler.

    The model is the one that ``estimator.fit`` would give: exactly, for the square
    loss with nothing trimmed. ``AutoAUC`` gathers a sample of ``max_samples`` rows,
    and warns that it did. Attributes with an entry for every row, such as
    ``suspicion_``, are left out. If the fit fails, an earlier model is kept.

    Parameters
    ----------
    estimator : AutoAUC, WSAUC, SAMULT, PNUAUC or UmAUC
        With the default or the square loss, and any kernel but ``"precomputed"``.
    X : Dask array or data frame of shape (n_samples, n_features)
        The rows. Every pass must see the same ones, in the same order.
    y : Dask array or series, or array-like, of shape (n_samples,)
        Their labels or set ids, matched by position; chunked in any way.
    sample_weight : as y, default=None
        A weight of k counts as k copies of the row.
    reviewed : as y, default=None
        For ``AutoAUC`` and ``WSAUC``: True for rows labelled in a review.
    **others
        ``groups``, ``flagged`` and ``time`` are refused, with the reason.

    Returns
    -------
    estimator
        The same estimator, fitted.

    Examples
    --------
    >>> import dask.array as da
    >>> from sklearn_wauc import SAMULT, distributed
    >>> X = da.from_array([[0.0], [1.0], [2.0], [3.0]], chunks=2)
    >>> distributed.fit(SAMULT(), X, [-1, 0, 0, 1]).predict([[0.2], [2.8]])
    array([-1,  1])
    """
    if type(estimator) not in (AutoAUC, SAMULT, PNUAUC, UmAUC, WSAUC):
        raise ValueError(
            "distributed.fit takes AutoAUC, SAMULT, PNUAUC, UmAUC or WSAUC; got "
            f"{type(estimator).__name__}. Transform X with Dask first, or fit on a "
            "sample in memory."
        )
    if reviewed is not None and not isinstance(estimator, AutoAUC | WSAUC):
        raise cannot_take(estimator, "reviewed")
    for name, value in (others | {"rules": getattr(estimator, "rules", None)}).items():
        if value is not None:
            raise ValueError(
                f"distributed.fit cannot take {name}: its workers sum up and sample "
                "the rows by their labels alone. Draw a sample with Dask, and fit that "
                "in memory."
            )
    if getattr(estimator, "order", None) is None:
        refuse_declared_order(y)
    chunks = Chunks(X, ChunkLabels(y, sample_weight, reviewed))
    if isinstance(estimator, AutoAUC):
        fit_on_a_sample(estimator, chunks)
        return estimator

    def read() -> tuple[RemoteFeatures, Labels]:
        check_columns(estimator, X, reset=True)
        _check_settings(estimator)
        reader = Reader(isinstance(estimator, UmAUC), getattr(estimator, "order", None))
        diagonal = reader.ordered or estimator.kernel != "linear"
        features, labeled, picked = survey(chunks, reader, diagonal)
        if picked is None:
            return features, labeled
        labeled = picked.applied(labeled, pools_picked_negatives(estimator))
        if labeled.verdicts is None:
            return features, labeled
        negatives = (y if is_lazy(y) else as_array(y)) < 0
        features, pooled, _ = survey(
            Chunks(X, ChunkLabels(y, sample_weight, negatives)), reader, diagonal
        )
        return features, pooled.noting(*labeled.findings)

    fit_from(estimator, read)
    if isinstance(estimator, WSAUC):
        del estimator.suspicion_
    return estimator


def check_columns(model: Any, X: Any, reset: bool) -> None:
    """Note or check X's width and names, without reading it."""
    if X.ndim != 2 or (hasattr(X, "numblocks") and np.isnan(X.shape[1])):
        raise ValueError(
            "X must have two axes, and a known number of columns. Reshape it, or call "
            "its compute_chunk_sizes()."
        )
    row = np.zeros((1, X.shape[1]))
    if hasattr(X, "columns"):
        row = type(X._meta)(row, columns=X.columns)
    check_features(model, row, reset=reset)


def _check_settings(model: Any) -> None:
    linear = model.kernel == "linear"
    loss = chosen_loss(model, linear) if hasattr(model, "loss") else "square"
    refines_on_sample = (
        isinstance(model, WSAUC) and model.alpha == "auto" and get_loss(loss).bounded
    )
    refusals = {
        f"loss={loss!r} has no closed form. Set loss='square'": not (
            refines_on_sample or isinstance(get_loss(loss), SquareLoss)
        ),
        "kernel='precomputed' needs all pairs of rows. Name a kernel": (
            model.kernel == "precomputed"
        ),
        "half_life needs the rows in turn. Use partial_fit, or leave it out": (
            getattr(model, "half_life", None) is not None
        ),
        f"X has over {DIRECT_LIMIT:,} columns. Use fewer, or a kernel": (
            linear and model.n_features_in_ > DIRECT_LIMIT
        ),
    }
    for reason in filter(refusals.get, refusals):
        raise ValueError(f"distributed.fit cannot fit this model: {reason}.")
