"""What every exported estimator must do. Exporting one is enough to enrol it."""

import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from marks import on_noise
from numpy.testing import assert_allclose, assert_array_equal
from oracles import make_problem
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.metrics import roc_auc_score
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)
from threadpoolctl import threadpool_info

import sklearn_wauc
from sklearn_wauc._base import BaseRanker, StreamRanker
from sklearn_wauc.metrics import make_auc_scorer

pytestmark = on_noise

EXPORTED = [getattr(sklearn_wauc, name) for name in sklearn_wauc.__all__]
ALL = [c for c in EXPORTED if isinstance(c, type) and issubclass(c, BaseEstimator)]
ALL.remove(sklearn_wauc.AutoEventAUC)  # its X and y differ in length
CLASSES = [cls for cls in ALL if issubclass(cls, BaseRanker)]

STREAMS = [cls for cls in CLASSES if issubclass(cls, StreamRanker)]
# The folds of CalibratedRanker, too, follow the order of the rows.
BY_ORDER = [*STREAMS, sklearn_wauc.CalibratedRanker]
ORDER_FREE = [cls for cls in CLASSES if cls not in BY_ORDER]


FOLDED = [cls for cls in CLASSES if "cv" in cls().get_params()]
#: AutoAUC stands for them in the quick tests, and the slow ones have them all.
SLOW = [cls for cls in FOLDED if cls is not sklearn_wauc.AutoAUC]


def cases(classes):
    slow = pytest.mark.slow
    return [pytest.param(cls, marks=[slow] * (cls in SLOW)) for cls in classes]


def quick(cls):
    if cls is sklearn_wauc.OneVsRestAUC:
        return cls(sklearn_wauc.AutoAUC(cv=2, members=["linear"]))
    return cls(cv=2) if cls in FOLDED else cls()


def seeded(cls):
    model = quick(cls)
    has_seed = "random_state" in model.get_params()
    return model.set_params(random_state=0) if has_seed else model


def expected_failures(estimator):
    reason = (
        "An online learner depends on the order of its rows, as SGDClassifier does."
    )
    checks = [
        f"check_sample_weight_equivalence_on_{x}_data" for x in ("dense", "sparse")
    ]
    return dict.fromkeys(checks, reason) if type(estimator) in STREAMS else {}


@pytest.fixture(params=cases(CLASSES))
def model(request):
    return seeded(request.param)


@pytest.fixture(params=cases(cls for cls in CLASSES if is_classifier(cls())))
def classifier(request):
    return seeded(request.param)


def order_free_problem(model, seed):
    """Random halves of U depend on its rows' order; their tests are SAMPURA's own."""
    halves = isinstance(model, sklearn_wauc.SAMPURA)
    return make_problem(seed, codes=(0, 1) if halves else (-1, 0, 1))


def scores(model, X, y, test=None, **fit):
    return clone(model).fit(X, y, **fit).decision_function(X if test is None else test)


@parametrize_with_checks(
    [quick(cls) for cls in ALL if cls not in SLOW],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
@parametrize_with_checks([cls() for cls in (*FOLDED, sklearn_wauc.OneVsRestAUC)])
def test_scikit_learn_checks_with_the_default_folds(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cls", ALL)
def test_column_names_are_checked(cls):
    wraps_a_blend = "estimator" in cls().get_params()
    if "encoder" not in cls().get_params() and not wraps_a_blend:
        check_dataframe_column_names_consistency(cls.__name__, cls())
        return
    # Those that read raw tables find their columns by name, where others refuse.
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=[*"abc"])
    model = (cls() if wraps_a_blend else cls(members=["linear"])).fit(X, X["a"] > 0)
    assert model.feature_names_in_.tolist() == [*"abc"]
    assert_allclose(model.decision_function(X[[*"cab"]]), model.decision_function(X))
    with pytest.raises(ValueError, match="no column 'c'"):
        model.decision_function(X.rename(columns={"c": "d"}))


@pytest.mark.parametrize("cls", ALL)
def test_every_parameter_is_documented_and_checked(cls):
    model, (X, y) = cls(), make_problem(0)
    for name in model.get_params(deep=False):
        assert f"\n{name} : " in type(model).__doc__
        with pytest.raises(ValueError, match=f"'{name}' parameter .* must be"):
            clone(model).set_params(**{name: object()}).fit(X, y)


@pytest.mark.parametrize("cls", ALL)
def test_every_fitted_attribute_is_documented(cls):
    X, y = make_problem(0)
    for name in vars(cls().fit(X.clip(0), y)):
        assert name.startswith("_") or re.search(rf"(^|, ){name}\b", cls.__doc__, re.M)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cls", cases(ORDER_FREE))
def test_row_order_does_not_matter(cls, seed):
    model = seeded(cls)
    X, y = order_free_problem(model, seed)
    order = np.random.default_rng(seed).permutation(len(y))
    assert_allclose(
        scores(model, X[order], y[order], X), scores(model, X, y), atol=1e-7
    )


@pytest.mark.parametrize("names", [(False, True), ("ham", "spam"), (1, 2), (-2.5, 7.0)])
def test_any_two_labels_are_a_binary_problem(classifier, names):
    model = classifier
    X, y = make_problem(0, codes=(-1, 1))
    named = np.where(y > 0, names[1], names[0])
    fitted = clone(model).fit(X, named)
    assert fitted.classes_.tolist() == list(names)
    assert_allclose(fitted.decision_function(X), scores(model, X, y))


@pytest.mark.parametrize("names", [("fraud", "ok"), (1, 2)])
def test_labels_that_were_not_fitted_on_are_not_scored(classifier, names):
    X, y = make_problem(0, codes=(-1, 1), shift=3)
    raw = np.where(y > 0, *names)  # the positive one sorts first
    for fitted, tested in (y, raw), (raw, y):
        classifier.fit(X, fitted)
        for score in type(classifier).score, make_auc_scorer():
            with pytest.raises(ValueError, match="fitted on.*encode_labels"):
                score(classifier, X, tested)
            assert score(classifier, X, fitted) > 0.9
    found = classifier.fit(X, y).score(X, y > 0)
    assert (type(found), found) == (float, classifier.score(X, y))


def test_categories_ordered_against_their_sorting_are_refused(model):
    X, y = make_problem(0, codes=(0, 1))
    with pytest.raises(ValueError, match=r"declares the order \[1, 0\]"):
        model.fit(X, pd.Series(y, dtype=pd.CategoricalDtype([1, 0], ordered=True)))
    agreed = pd.Series(y, dtype=pd.CategoricalDtype([0, 1], ordered=True))
    assert_array_equal(scores(model, X, agreed), scores(model, X, y))


@pytest.mark.parametrize("codes", [(-1, 1), (0, 1), (-1, 0), (-1, 0, 1)])
def test_every_mix_of_codes_ranks_the_greater_higher(classifier, codes):
    model = classifier
    X, y = make_problem(1, n=300, codes=codes, shift=3)
    model.fit(X, y)
    decision = model.decision_function(X)
    assert model.classes_.tolist() == [codes[0], codes[-1]]
    assert model.score(X, y) > 0.9
    midpoint = (decision[y == codes[0]].mean() + decision[y == codes[-1]].mean()) / 2
    # A model that chooses its own threshold subtracts it from the scores.
    assert midpoint + getattr(model, "threshold_", 0) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cls", cases(ORDER_FREE))
def test_whole_weights_are_repeats(cls, seed):
    model = seeded(cls)
    X, y = order_free_problem(model, seed)
    counts = np.random.default_rng(seed).integers(0, 4, len(y))
    assert_allclose(
        scores(model, X, y, sample_weight=counts),
        scores(model, X.repeat(counts, axis=0), y.repeat(counts), X),
        atol=1e-7,
    )


def test_scale_of_weights_below_one_does_not_matter(model):
    X, y = make_problem(0)
    weights = np.random.default_rng(0).uniform(0.1, 1, len(y))
    assert_allclose(
        scores(model, X, y, sample_weight=weights),
        scores(model, X, y, sample_weight=weights / 777),
        atol=1e-7,
    )


@pytest.mark.parametrize("absent", [-1, 0, 1])
def test_set_of_zero_weight_is_absent(model, absent):
    X, y = make_problem(0)
    kept = y != absent
    fitted = clone(model).fit(X, y, sample_weight=kept)
    assert getattr(fitted, "sets_", fitted.classes_).tolist() == sorted(set(y[kept]))
    assert_allclose(
        fitted.decision_function(X), scores(model, X[kept], y[kept], X), atol=1e-7
    )


@pytest.mark.parametrize(
    "convert",
    [
        sparse.csr_array,
        sparse.csc_matrix,
        np.asfortranarray,
        pd.DataFrame,
        pl.DataFrame,
    ],
)
@pytest.mark.parametrize("density", [0.05, 0.6])
def test_container_does_not_matter(model, convert, density):
    X, y = make_problem(2, n=200, d=12)
    X *= np.random.default_rng(0).random(X.shape) < density
    assert_allclose(scores(model, convert(X), y), scores(model, X, y), atol=1e-7)


def test_single_precision(model):
    X, y = make_problem(0)
    assert_allclose(scores(model, X.astype("f"), y), scores(model, X, y), atol=1e-4)


HARMLESS = {
    "constant column": lambda X: np.c_[X, np.full(len(X), 0.1)],
    "duplicate column": lambda X: np.c_[X, X[:, 0]],
    "collinear": lambda X: np.c_[X, X.sum(axis=1)],
    "tiny units": lambda X: X * 1e-30,
    "huge units": lambda X: X * 1e30,
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_awkward_columns_rank_as_well_as_plain_ones(model, kind):
    X, y = make_problem(0, n=900)
    new = (np.arange(900) >= 300) & (y != 0)
    plain, awkward = (
        roc_auc_score(y[new], scores(model, rows[:300], y[:300], rows[new]))
        for rows in (X, HARMLESS[kind](X))
    )
    assert plain > 0.85
    # Not equal, since a change of columns or units also changes the penalty.
    assert awkward == pytest.approx(plain, abs=0.02)


def test_constant_rows_get_equal_scores(model):
    X, y = make_problem(0)
    found = scores(model, np.full_like(X, 0.1), y)
    assert np.isfinite(found).all()
    assert_allclose(found, found[0], atol=1e-12)


@pytest.mark.parametrize(
    ("n", "d"), [(9, 40), (3, 4)], ids=["wider than long", "one-row sets"]
)
def test_fewer_rows_than_columns_are_put_in_order(model, n, d):
    X, y = make_problem(0, n=n, d=d)
    found = scores(model, X, y)
    assert np.isfinite(found).all()
    assert found[y > 0].min() > found[y < 0].max()


def test_one_positive_ranks_above_most_rows(model):
    X, _ = make_problem(0)
    # It lies at the edge: no line can lift a row from the middle of the others.
    y = np.arange(len(X)) == X.sum(axis=1).argmax()
    assert roc_auc_score(y, scores(model, X, y.astype(int))) > 0.9


def spoil(values, value):
    values = values.astype(float)
    values[7] = value
    return values


BAD = {
    "NaN, first in row 7.*SimpleImputer": lambda X, y: (spoil(X, np.nan), y),
    "infinity, first in row 7.*clip": lambda X, y: (spoil(X, np.inf), y),
    "NaN, first in row 7": lambda X, y: (sparse.csr_array(spoil(X, np.nan)), y),
    "NaN": lambda X, y: (spoil(X, np.nan), y, spoil(np.ones(len(y)), 0)),
    "overflow.*Rescale": lambda X, y: (X * 1e200, y),
    "only one class.*at least two": lambda X, y: (X, np.ones_like(y)),
    "missing values.*row 7": lambda X, y: (X, spoil(y, np.nan)),
    "not negative, but row 7": lambda X, y: (X, y, spoil(np.ones(len(y)), -1)),
    "too extreme.*Rescale": lambda X, y: (X, y, np.full(len(y), 1e-170)),
    "inconsistent numbers": lambda X, y: (X[1:], y),
    "OneHotEncoder": lambda X, y: (pd.DataFrame(X).astype(str) + "x", y),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_explained_and_the_model_kept(model, message):
    if get_tags(model).input_tags.allow_nan and re.match("NaN|overflow", message):
        pytest.skip("It takes gaps and any scale, as its own tests show.")
    if {"encoder", "estimator"} & {*model.get_params()} and message == "OneHotEncoder":
        pytest.skip("It takes text.")
    model.fit(*make_problem(0, d=3))
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        model.fit(*BAD[message](*make_problem(1)))
    assert pickle.dumps(model) == before


def test_changed_column_count(model):
    X, y = make_problem(0)
    with pytest.raises(ValueError, match="expecting 4 features.*Pass the columns"):
        model.fit(X, y).decision_function(X[:, :3])


def test_fit_touches_neither_inputs_nor_global_state(model):
    X, y = make_problem(0)
    weights = np.linspace(1, 2, len(y))
    for array in X, y, weights:
        array.flags.writeable = False
    state, pools = np.random.get_state()[1], threadpool_info()  # noqa: NPY002
    first = scores(model, X, y, sample_weight=weights)
    assert_array_equal(scores(model, X, y, sample_weight=weights), first)
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002
    assert threadpool_info() == pools
