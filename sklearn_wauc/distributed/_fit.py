"""Fitting an ordinary estimator from passes over chunks."""

from typing import Any, TypeVar

import numpy as np

from .._base import check_features, random_generator
from .._core.data import DIRECT_LIMIT, draw_places, whitening
from .._core.losses import SquareLoss, get_loss
from .._estimators.ordered_sets import UmAUC
from .._estimators.pnu import PNUAUC
from .._estimators.samult import SAMULT
from .._estimators.wsauc import WSAUC
from .._labels import LabeledSets
from ._chunks import Chunks
from ._features import survey
from ._learner import RemoteLearner  # noqa: F401  (which registers itself)
from ._reading import Reader

Supported = TypeVar("Supported", SAMULT, PNUAUC, UmAUC, WSAUC)


def fit(estimator: Supported, X: Any, y: Any) -> Supported:
    """Fit on data that stay on their workers, with Dask's current scheduler.

    The model is the one that ``estimator.fit`` would give, exactly if nothing is
    trimmed. Only ``WSAUC.suspicion_``, which has an entry for every row, is left out.
    If the fit fails, an earlier model is kept.

    Parameters
    ----------
    estimator : SAMULT, PNUAUC, UmAUC or WSAUC
        With the square loss, and any kernel but ``"precomputed"``.
    X : Dask array or data frame of shape (n_samples, n_features)
        The rows. Every pass must see the same ones, in the same order.
    y : Dask array or series, or array-like, of shape (n_samples,)
        Their labels or set ids, matched by position; chunked in any way.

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
    if type(estimator) not in (SAMULT, PNUAUC, UmAUC, WSAUC):
        raise ValueError(
            "distributed.fit takes SAMULT, PNUAUC, UmAUC or WSAUC(loss='square'); got "
            f"{type(estimator).__name__}. Transform X with Dask first, or fit on a "
            "sample in memory."
        )
    model: Any = estimator
    with model._transaction(afresh=True):
        chunks, linear = Chunks(X, y), model.kernel == "linear"
        check_columns(model, X, reset=True)
        _check_settings(model)
        reader = Reader(isinstance(model, UmAUC), getattr(model, "order", None))
        features, labeled = survey(chunks, reader, reader.ordered or not linear)
        model.classes_ = model._classes(labeled)
        if linear:
            model._set_coef(*model._learn(features, labeled))
        else:
            _fit_kernel(model, features, labeled)
        vars(model).pop("suspicion_", None)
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
    linear, loss = model.kernel == "linear", getattr(model, "loss", "square")
    if loss == "auto":
        loss = model._auto_loss(linear)
    refusals = {
        f"loss={loss!r} has no closed form. Set loss='square'": not isinstance(
            get_loss(loss), SquareLoss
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


def _fit_kernel(model: Any, features: Any, labeled: LabeledSets) -> None:
    count = model._count_landmarks(features.shape[0])
    random = random_generator(model.random_state)
    indices, rows = features.gather(draw_places(features.counts.sum(0), count, random))
    model._set_landmarks(indices, rows, features, labeled.sets)
    whitener = whitening(model._landmarks_(rows), features.shape[0])[1]
    mapped = features.reading(kernel=model._landmarks_, whitener=whitener)
    mapped.width = whitener.shape[1]
    model._learn_mapped(mapped, whitener, labeled)
