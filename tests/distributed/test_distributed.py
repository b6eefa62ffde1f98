import os
import re
from functools import partial
from pathlib import Path
from textwrap import dedent

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from oracles import make_problem
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV

import sklearn_wauc
from sklearn_wauc import PNUAUC, SAMULT, WSAUC, UmAUC, distributed
from sklearn_wauc._core.data import draw_places
from sklearn_wauc.datasets import flip_labels, hide_labels, make_gaussian_ranking
from sklearn_wauc.distributed import _chunks, _scoring
from sklearn_wauc.metrics import weak_auc_score

pytestmark = [
    pytest.mark.xdist_group("one cluster"),
    # Older Dask warns of the tests that choose threads while the cluster is up.
    pytest.mark.filterwarnings("ignore:Running on a single-machine scheduler"),
]

X, Y = make_problem(0, n=300, d=4, shift=2)
X, Y = X[Y.argsort()] + [0, 0, 0, 100], np.sort(Y)  # so that chunks hold one class
X[7, 0] = 1e3  # to be damped
UNTRIMMED = {"trim_positive": 0, "trim_negative": 0, "unlabeled_prior": None}
MODELS = [
    SAMULT(),
    PNUAUC(unlabeled_prior=0.4),
    UmAUC(),
    WSAUC(loss="square", **UNTRIMMED),
]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def local():
    with dask.config.set(scheduler="threads"):
        yield


def cut(values, *lengths, known=True):
    parts = np.split(values, np.cumsum(lengths))
    shape = values.shape[1:]
    return da.concatenate(
        da.from_delayed(dask.delayed(p), (len(p) if known else np.nan, *shape), p.dtype)
        for p in parts
    )


def frame(values, count):
    return dd.from_pandas(pd.DataFrame(values).add_prefix("x"), npartitions=count)


CHUNKINGS = {
    "even": lambda: (da.from_array(X, (25, 3)), da.from_array(Y, 25)),
    "empty and different": lambda: (cut(X, 0, 1, 0, 200), cut(Y, 150, 0)),
    "unknown": lambda: (cut(X, 9, 0, known=False), cut(Y, 100, 100, known=False)),
    "frames": lambda: (frame(X, 3), frame(Y, 4)["x0"]),
    "y in memory": lambda: (frame(X, 3), Y),
}


@pytest.mark.parametrize("chunking", CHUNKINGS)
@pytest.mark.parametrize("model", MODELS, ids=lambda m: type(m).__name__)
def test_untrimmed_fit_equals_the_one_in_memory(client, model, chunking):
    expected = clone(model).fit(X, Y)
    found = distributed.fit(clone(model), *CHUNKINGS[chunking]())
    assert_allclose(found.coef_, expected.coef_, atol=1e-9, rtol=0)
    assert_allclose(found.intercept_, expected.intercept_, atol=1e-9, rtol=0)
    assert_array_equal(found.classes_, expected.classes_)
    assert vars(found).keys() ^ vars(expected) <= {
        "suspicion_",
        "feature_names_in_",
        "_code_tests_",
    }


@pytest.mark.parametrize("model", MODELS, ids=lambda m: type(m).__name__)
def test_nystroem_fit_equals_the_one_in_memory(client, model):
    model = clone(model).set_params(kernel="rbf", n_components=30, random_state=0)
    rows = X.clip(max=X[8:].max(axis=0)) - X[8:].mean(axis=0)
    found = distributed.fit(clone(model), cut(rows, 0, 70, 100), cut(Y, 33))
    model.fit(rows, Y)
    assert_array_equal(found.landmark_indices_, model.landmark_indices_)
    assert_allclose(found.dual_coef_, model.dual_coef_, atol=1e-9, rtol=0)


@pytest.mark.parametrize("seed", range(5))
def test_landmarks_are_drawn_as_numpy_would(seed):
    sizes = np.random.default_rng(seed).integers(1, 60, 3)
    chances = (1 / sizes.sum() + 1 / (3 * sizes)).repeat(sizes) / 2
    count = sizes.sum() * 2 // 3
    slow = np.random.RandomState(seed).choice(sizes.sum(), count, False, chances)
    assert_array_equal(
        draw_places(sizes, count, np.random.RandomState(seed)), sorted(slow)
    )


def test_sparse_chunks_named_sets_and_going_on(local):
    rows = da.from_array(X, (40, -1)).map_blocks(sparse.csr_array)
    model = distributed.fit(SAMULT(), rows, Y).partial_fit(X[::2], Y[::2])
    assert_allclose(model.coef_, SAMULT().fit(np.r_[X, X[::2]], np.r_[Y, Y[::2]]).coef_)
    names, model = np.array(["z", "y", "x"])[Y + 1], UmAUC(order=list("zyx"))
    found = distributed.fit(clone(model), frame(X, 3), frame(names, 3)["x0"])
    assert_allclose(found.set_scores_, model.fit(X, names).set_scores_)
    assert found.feature_names_in_.tolist() == ["x0", "x1", "x2", "x3"]


NOISY = partial(flip_labels, rate=0.25)
TRIMMED = {
    "noisy": (NOISY, {}),
    "noisy, given": (NOISY, {"trim_positive": 0.25, "trim_negative": 0.3}),
    "positives": (partial(hide_labels, keep=(0.1, 0)), {}),
    "few": (partial(hide_labels, keep=0.02), {}),
    "few, given": (partial(hide_labels, keep=0.02), {"unlabeled_prior": 0.5}),
    "few, terms": (partial(hide_labels, keep=0.02), {"supervised_weight": 0.5}),
    "kernel": (NOISY, {"kernel": "rbf", "n_components": 40, "random_state": 0}),
}


@pytest.mark.parametrize("case", TRIMMED)
@pytest.mark.slow
def test_trimmed_fit_agrees(client, case):
    rows, truth = make_gaussian_ranking(3000, 20, auc=0.99, random_state=0)
    weaken, params = TRIMMED[case]
    y, model = weaken(truth, random_state=0), WSAUC(loss="square", **params)
    found = distributed.fit(clone(model), cut(rows, 5, 0, 1000), y)
    assert model.fit(rows, y).n_rounds_ > 0
    assert found.score(rows, truth) == pytest.approx(model.score(rows, truth), abs=1e-3)
    both = [m.decision_function(rows) for m in (found, model)]
    assert np.corrcoef(both)[0, 1] > 0.9999
    assert found.trim_positive_ == pytest.approx(model.trim_positive_, abs=0.005)


def test_estimated_prior(local):
    rows, truth = make_gaussian_ranking(2000, auc=0.99, random_state=0)
    y = hide_labels(truth, keep=(0.3, 0), random_state=0)
    found, expected = (
        distributed.fit(PNUAUC(), cut(rows, 700), y),
        PNUAUC().fit(rows, y),
    )
    assert found.unlabeled_prior_ == pytest.approx(expected.unlabeled_prior_, abs=1e-3)


@pytest.mark.parametrize(
    ("model", "passes"),
    [
        (SAMULT(), 1),
        (UmAUC(damp_outliers=False), 2),
        (UmAUC(), 4),
        (PNUAUC(), 4),
        (SAMULT(kernel="rbf"), 3),
        (UmAUC(kernel="rbf"), 3),
        (PNUAUC(kernel="rbf", n_components=20), 4),
        (WSAUC(loss="square", **UNTRIMMED), 4),
        (WSAUC(alpha=1, **UNTRIMMED | {"trim_positive": 0.1}, max_rounds=3), 2 + 2 * 3),
    ],
)
def test_number_of_passes(local, model, passes):
    reads = []
    rows = da.from_array(X, (150, -1)).map_blocks(
        lambda b: reads.append(1) or b, meta=X[:0]
    )
    distributed.fit(model, rows, (rows[:, 0] > -np.inf) * da.from_array(Y, 150))
    assert len(reads) == 2 * passes


def test_killed_worker_changes_nothing(client, tmp_path):
    def die_once(block, block_id=None):
        if block_id[0] == 7 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return block

    rows = da.from_array(X, (25, -1))
    expected = distributed.fit(SAMULT(), rows, Y)
    found = distributed.fit(SAMULT(), rows.map_blocks(die_once, meta=X[:0]), Y)
    assert (tmp_path / "died").exists()
    assert_array_equal(found.coef_, expected.coef_)
    client.wait_for_workers(2)


def test_bad_chunk_is_explained_and_the_model_kept(client):
    model, spoilt = SAMULT().fit(X, Y), X.copy()
    spoilt[107, 2], before = np.nan, model.coef_
    with pytest.raises(ValueError, match="NaN, first in row 7, column 'x2'.*chunk 1"):
        distributed.fit(model, frame(spoilt, 3), Y)
    with pytest.raises(ValueError, match="Only binary classification"):
        distributed.fit(model, cut(X, 150), np.arange(300) // 75)
    with pytest.raises(ValueError, match="X has 300 and y has 299"):
        distributed.fit(model, frame(X, 3), frame(Y[1:], 3)["x0"])
    with pytest.raises(ValueError, match="only one class"):
        distributed.fit(model, cut(X, 150), 0 * Y)
    assert model.coef_ is before


def test_swapped_convention_warns(local):
    swapped = np.choose(Y + 1, [0, -1, 1])
    with pytest.warns(sklearn_wauc.LabelConventionWarning):
        distributed.fit(SAMULT(), cut(X[8:], 100), swapped[8:])


def unreadable(*shape):
    return da.from_delayed(dask.delayed(divmod)(1, 0), shape, float)


def test_nothing_is_loaded_by_accident():
    for name in sklearn_wauc.__all__:
        if hasattr(cls := getattr(sklearn_wauc, name), "fit"):
            with pytest.raises(ValueError, match="sklearn_wauc.distributed"):
                cls().fit(unreadable(300, 4), Y)
    with pytest.raises(ValueError, match="y is a Dask collection"):
        SAMULT().fit(X, unreadable(300))
    with pytest.raises(ValueError, match="scores is a Dask collection"):
        weak_auc_score(Y, unreadable(300))
    for model, message in (
        (sklearn_wauc.SOLA(), "SAMULT, PNUAUC, UmAUC or WSAUC"),
        (WSAUC(loss="hinge"), "loss='square'"),
        (SAMULT(half_life=9), "half_life"),
    ):
        with pytest.raises(ValueError, match=message):
            distributed.fit(model, unreadable(300, 4), Y)
    model = SAMULT().fit(X, Y)
    assert distributed.decision_function(model, unreadable(300, 4)).shape == (300,)
    with pytest.raises(ValueError, match="expecting 4 features"):
        distributed.decision_function(model, unreadable(300, 5))


@pytest.mark.parametrize("chunking", CHUNKINGS)
def test_scores_and_their_auc(client, chunking):
    rows, y = CHUNKINGS[chunking]()
    model = distributed.fit(SAMULT(), rows, y)
    scores = distributed.decision_function(model, rows)
    expected = X @ model.coef_[0] + model.intercept_
    assert_allclose(scores.compute(), expected)
    found = distributed.weak_auc_score(y, scores, contamination=(0.01, 0))
    assert found == pytest.approx(weak_auc_score(Y, expected, contamination=(0.01, 0)))


@pytest.mark.parametrize("seed", range(4))
def test_auc_is_within_its_bound(local, seed, monkeypatch):
    monkeypatch.setattr(_scoring, "QUANTILES", 200)
    rng = np.random.default_rng(seed)
    y = rng.random(20_000) < 0.3
    scores = (rng.standard_cauchy(len(y)) + y).round(seed)
    order = scores.argsort() if seed % 2 else slice(None)
    found = distributed.weak_auc_score(y[order], da.from_array(scores[order], 1000))
    levels = 1 + np.ceil(np.log(20) / np.log(_chunks.FAN_IN))
    assert found == pytest.approx(roc_auc_score(y, scores), abs=levels / 200)


def test_grid_search_on_the_cluster(client):
    search = GridSearchCV(SAMULT(), {"alpha": [0.1, 10]}, cv=2)
    with parallel_config(backend="dask"):
        found = clone(search).set_params(n_jobs=-1).fit(X, Y)
    assert found.best_score_ == pytest.approx(search.fit(X, Y).best_score_)


@pytest.mark.slow
def test_the_manual(client, tmp_path):
    page = (Path(__file__).parents[2] / "doc" / "distributed.rst").read_text()
    blocks = re.findall(r"code-block:: python\n((?:\n|   .*\n)+)", page)
    code = "".join(map(dedent, blocks)).replace('Client("scheduler:8786")', "None")
    code = re.sub('"(events|scores)/"', lambda m: repr(str(tmp_path / m[1])), code)
    table = pd.DataFrame(X[:, :3], columns=["amount", "age", "n_items"])
    table = table.assign(label=Y, id=range(300))
    dd.from_pandas(table, npartitions=3).to_parquet(tmp_path / "events")
    exec(code.replace("frac=0.001", "frac=0.5"), names := {})
    saved = pd.read_parquet(tmp_path / "scores")
    assert_allclose(saved.sort_values("id")["score"], names["scores"].compute())
    assert names["model"].score(table.iloc[:, :3], Y) > 0.8
