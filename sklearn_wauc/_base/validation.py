"""Checks on X and on seeds. Each error names a cause and a fix."""

import re
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_random_state, get_tags
from sklearn.utils.validation import validate_data

from .._core.data import Features, block_length, slices, thin
from .._labels import refuse_lazy

_TINY = 1e-140


def check_features(
    estimator: Any,
    X: Any,
    *,
    reset: bool,
    finite: bool = True,
    keep_bytes: bool = False,
) -> Features:
    """Return X as floats, dense or CSR, copying only to convert."""
    refuse_lazy(X, "X")
    _refuse_dates(estimator, X)
    X = _in_fitted_order(estimator, X, reset)
    if np.ma.is_masked(X):
        X = np.ma.filled(X.astype(float), np.nan)
    try:
        X = validate_data(
            estimator,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=[np.float64, np.float32, *[np.uint8] * keep_bytes],
            ensure_all_finite=False,
        )
    except ValueError as error:
        if "is expecting" in str(error):
            fix = "Pass the columns used in fitting, or fit again."
        elif re.search(
            "could not convert string|cannot cast|bytes/strings", str(error), re.I
        ):
            fix = f"{_first_text_column(X)} holds text. {_use_an_encoder(estimator)}"
        else:
            raise
        raise ValueError(f"{str(error).rstrip('.')}. {fix}") from None
    features = _wrapped(X, getattr(estimator, "n_jobs", None))
    if reset and not get_tags(estimator).input_tags.allow_nan:
        _refuse_tiny(features)
    if finite:
        check_finite(estimator, features, get_tags(estimator).input_tags.allow_nan)
    return features


def _in_fitted_order(estimator: Any, X: Any, reset: bool) -> Any:
    """scikit-learn checks the names of columns only if they are text."""
    if not hasattr(X, "iloc") or any(isinstance(k, str) for k in X.axes[-1]):
        return X
    labels = list(map(str, X.axes[-1])) if X.ndim == 2 else []
    if reset:
        estimator._column_labels_ = labels
    fitted = getattr(estimator, "_column_labels_", labels)
    if fitted == labels or sorted(set(fitted)) != sorted(labels):
        return X
    return X.iloc[:, list(map(labels.index, fitted))]


def _use_an_encoder(estimator: Any) -> str:
    encode = "encode X with sklearn_wauc.preprocessing.TableEncoder or OneHotEncoder."
    if other := getattr(estimator, "_for_raw_tables", None):
        return f"Use {other}, which takes a raw table, or first {encode}"
    return f"First {encode}"


def _refuse_dates(estimator: Any, X: Any) -> None:
    """Some libraries would turn dates into numbers, in whatever unit they store."""
    names, types = list(getattr(X, "columns", ())), list(getattr(X, "dtypes", ()))
    if isinstance(X, np.ndarray):
        names, types = [0], [X.dtype]
    dated = {
        dtype
        for dtype in {*types}
        if str(dtype).lower().startswith(("date", "timest", "period"))
    }
    for name, dtype in zip(names, types, strict=False) if dated else ():
        if dtype in dated:
            raise ValueError(
                f"Column {name!r} of X holds dates. {_use_an_encoder(estimator)}"
            )


def _first_text_column(X: Any) -> str:
    cells = np.asarray(X, dtype=object)
    names = list(getattr(X, "columns", range(cells.shape[-1])))
    for name, column in zip(names, np.atleast_2d(cells).T, strict=False):
        try:
            column.astype(float)
        except (ValueError, TypeError):
            return f"Column {name!r}"
    return "A column"


def _refuse_tiny(features: Features) -> None:
    """A column whose squares underflow would silently count as constant."""
    X = features.source
    if X.dtype != np.float64 or X.ndim != 2:
        return
    sample = abs(thin(X, at_most=100)).max(axis=0)
    sizes = np.ravel(sample.toarray() if features.is_sparse else sample)
    for column in np.flatnonzero((sizes > 0) & (sizes < _TINY))[:20]:
        if abs(X[:, [column]]).max() < _TINY:
            raise ValueError(
                f"Column {column} of X holds only values so small that their squares "
                "underflow. Rescale them, for example by multiplying with 1e150."
            )


def as_features(X: Any, n_jobs: int | None) -> Features:
    """`check_features` for a matrix that is not the estimator's own input."""
    floats = [np.float64, np.float32]
    return _wrapped(
        check_array(X, "csr", dtype=floats, ensure_all_finite=False), n_jobs
    )


def _wrapped(X: Any, n_jobs: int | None) -> Features:
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    return Features(X, n_jobs)


def check_finite(estimator: Any, features: Features, allow_nan: bool = False) -> None:
    """Refuse NaN and infinity, saying where they are."""
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(features.total()):
            return
    X, names = features.source, getattr(estimator, "feature_names_in_", None)
    step = X.shape[0] if sparse.issparse(X) else block_length(X.shape[1])
    for rows in slices(X.shape[0], step):
        block = sparse.coo_array(X[rows])
        refused = np.isinf(block.data) if allow_nan else ~np.isfinite(block.data)
        for entry in np.flatnonzero(refused)[:1]:
            column = int(block.col[entry])
            cause, fix = (
                ("NaN", "Fill in missing values, for example with SimpleImputer")
                if np.isnan(block.data[entry])
                else ("infinity", "Replace or clip the infinite values")
            )
            raise ValueError(
                f"Input X contains {cause}, first in row "
                f"{rows.start + block.row[entry]}, column "
                f"{column if names is None else names[column]!r}. {fix}, or drop "
                "those rows."
            ) from None


def random_generator(random_state: Any) -> np.random.RandomState:
    """As scikit-learn's, but ``None`` leaves NumPy's global generator untouched."""
    if random_state is None:
        return np.random.RandomState()
    return check_random_state(random_state)


def seeded_generator(random_state: Any) -> np.random.Generator:
    """NumPy's faster generator, seeded from a ``random_state`` parameter."""
    return np.random.default_rng(random_generator(random_state).randint(2**31 - 1))
