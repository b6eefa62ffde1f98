import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer
from tables import make_table

from sklearn_wauc import (
    SAMULT,
    WSAUC,
    AutoAUC,
    AutoBagAUC,
    AutoSetAUC,
    OneVsRestAUC,
    UmAUC,
    distributed,
)
from sklearn_wauc.datasets import hide_labels, make_claims, make_gaussian_ranking

X, TRUTH = make_gaussian_ranking(4000, 6, positive_share=0.3, random_state=0)
LAZY, PU = da.from_array(X, (900, 6)), hide_labels(TRUTH, keep=(0.3, 0), random_state=0)
MASK = (PU == 0) & (X.sum(axis=1) > np.quantile(X.sum(axis=1), 0.95))
RNG = np.random.default_rng(0)
CASES = {
    "clean": (TRUTH, {}),
    "semi": (hide_labels(TRUTH, keep=0.1, random_state=0), {}),
    "counts": (PU, {"sample_weight": RNG.integers(0, 4, 4000)}),
    "weights": (PU, {"sample_weight": RNG.random(4000)}),
    "reviewed": (np.where(MASK, TRUTH, PU), {"reviewed": MASK}),
}


@pytest.mark.parametrize("case", CASES)
def test_default_wsauc_agrees_with_memory(case):
    y, options = CASES[case]
    lazy = {name: da.from_array(values, 700) for name, values in options.items()}
    found, expected = (
        distributed.fit(WSAUC(), LAZY, y, **lazy),
        WSAUC().fit(X, y, **options),
    )
    assert found.score(X, TRUTH) == pytest.approx(expected.score(X, TRUTH), abs=1e-3)
    assert (
        np.corrcoef(found.decision_function(X), expected.decision_function(X))[0, 1]
        > 0.9995
    )
    assert_array_equal(found.classes_, expected.classes_)


@pytest.mark.slow
def test_unmarked_verdicts_do_not_invert_the_model():
    for model in WSAUC(), SAMULT():
        assert distributed.fit(model, LAZY, CASES["reviewed"][0]).score(X, TRUTH) > 0.85
        assert [each["kind"] for each in model.findings_] == ["picked negatives"]


def test_autoauc_on_a_raw_frame_and_its_top_rows():
    table, y = make_claims(1500, as_frame=True, random_state=0)
    frame, members = dd.from_pandas(table, 4), ["linear", "additive"]
    expected = AutoAUC(members=members).fit(table, y).decision_function(table)
    scores = distributed.decision_function(
        distributed.fit(AutoAUC(members=members), frame, y), frame
    )
    assert_allclose(scores.compute(), expected, atol=1e-6)
    assert_array_equal(distributed.top_k(scores, 20)[0], np.argsort(-expected)[:20])
    with pytest.warns(UserWarning, match="sample of .* rows"):
        model = distributed.fit(AutoAUC(members=members, max_samples=800), frame, y)
    assert 700 < model.n_samples_fit_ <= 800
    assert model.score(table, y) > 0.75


def test_directions_reach_the_cluster():
    model = AutoAUC(members=["linear"], monotonic_cst=[-1, 0, 0, 0, 0, 0])
    distributed.fit(model, LAZY, TRUTH)
    assert np.all(
        model.decision_function(X + np.eye(6)[0]) <= model.decision_function(X)
    )


@pytest.mark.parametrize("shuffle", ["sort_values", "set_index"])
def test_shuffled_frames_are_refused_until_persisted(shuffle):
    table = pd.DataFrame(X).add_prefix("x").assign(key=np.arange(4000) % 7, y=TRUTH)
    frame, names = getattr(dd.from_pandas(table, 4), shuffle)("key"), list(table)[:6]
    with pytest.raises(ValueError, match="shuffle.*persist"):
        distributed.fit(SAMULT(), frame[names], frame["y"])
    frame = frame.persist()
    assert_allclose(
        distributed.fit(SAMULT(), frame[names], frame["y"]).coef_,
        SAMULT().fit(X, TRUTH).coef_,
    )


def outcome(fit):
    try:
        return fit().coef_
    except ValueError:
        return None


ORDERED = pd.Series(
    np.where(TRUTH > 0, "high", "low"), dtype=pd.CategoricalDtype(["low", "high"], True)
)
KINDS = {
    "ordered": (X, ORDERED),
    "masked y": (X, np.ma.masked_where(PU > 0, TRUTH)),
    "masked X": (np.ma.masked_greater(X, 3), TRUTH),
    "booleans": (X.astype("f"), pd.Series(TRUTH > 0)),
    "text": (X, pd.Series(np.where(TRUTH > 0, "b", "a"))),
}


@pytest.mark.parametrize("is_lazy", [False, True])
@pytest.mark.parametrize("cls", [SAMULT, UmAUC])
@pytest.mark.parametrize("kind", KINDS)
def test_the_cluster_agrees_with_memory_or_refuses(kind, cls, is_lazy):
    rows, y = KINDS[kind]
    lazy_y = dd.from_pandas(y, 3) if isinstance(y, pd.Series) else da.from_array(y, 700)
    lazy = da.from_array(rows, (900, 6))
    found = outcome(lambda: distributed.fit(cls(), lazy, lazy_y if is_lazy else y))
    if found is not None:
        assert_allclose(found, cls().fit(rows, y).coef_, rtol=1e-4)
    else:
        assert kind == "ordered" or outcome(lambda: cls().fit(rows, y)) is None


def test_the_booster_sees_more_of_a_large_collection(monkeypatch):
    monkeypatch.setattr("sklearn_wauc._engine.splits._MANY_ROWS", 300)
    monkeypatch.setattr("sklearn_wauc._engine.splits._MANY_RARE_ROWS", 100)
    table = pd.DataFrame(X).add_prefix("x").assign(y=TRUTH)
    frame = dd.from_pandas(table, 4)
    model = AutoAUC(members=["histogram"], max_samples=500)
    with pytest.warns(UserWarning, match="sample of 2,... rows"):
        model = distributed.fit(model, frame.drop(columns="y"), frame["y"])
    assert model.n_samples_fit_ == 500
    assert model.score(table.drop(columns="y"), TRUTH) > 0.75


def test_top_k_refuses_a_join_until_it_is_persisted():
    rng = np.random.default_rng(0)
    left, right = (
        pd.DataFrame({"key": rng.permutation(300), name: rng.normal(size=300)})
        for name in "ab"
    )
    joined = dd.from_pandas(left, 3).merge(dd.from_pandas(right, 2))
    with pytest.raises(ValueError, match="shuffle.*persist"):
        distributed.top_k(joined["a"], 5)
    kept = joined.persist()
    rows, best = distributed.top_k(kept["a"], 5)
    assert (
        kept.compute()["a"].iloc[rows].tolist() == sorted(left["a"])[:-6:-1] == [*best]
    )


@pytest.mark.parametrize(
    ("model", "marks", "name"),
    [
        (AutoBagAUC(), {}, "AutoBagAUC"),
        (AutoSetAUC(), {}, "AutoSetAUC"),
        (OneVsRestAUC(), {}, "OneVsRestAUC"),
        (AutoAUC(rules=[0]), {}, "rules"),
        (AutoAUC(), {"flagged": MASK}, "flagged"),
        (AutoAUC(), {"time": np.arange(4000)}, "time"),
    ],
)
def test_what_a_cluster_cannot_fit_is_refused_by_name(model, marks, name):
    with pytest.raises((TypeError, ValueError), match=name):
        distributed.fit(model, LAZY, PU, **marks)


@pytest.mark.parametrize("kind", ["bags", "sets", "rules"])
def test_models_from_memory_score_on_a_cluster(kind):
    voted, quick = np.c_[X, X[:, 0] > 1], {"members": ["linear"], "cv": 2}
    bags = np.c_[TRUTH, 2 * (np.arange(4000) // 8) + (TRUTH > 0)]
    model, y = {
        "bags": (AutoBagAUC(pooling="max", **quick), bags),
        "sets": (AutoSetAUC(**quick), TRUTH + 2),
        "rules": (AutoAUC(rules=[6], **quick), None),
    }[kind]
    expected = model.fit(voted, y).decision_function(voted)
    scores = distributed.decision_function(model, da.from_array(voted, (900, 7)))
    assert scores.shape == expected.shape
    assert_allclose(scores.compute(), expected, atol=1e-5)


def test_an_embedder_reaches_the_cluster():
    table, y = make_table(120)
    frame, words = dd.from_pandas(table[["note"]], 2), CountVectorizer()
    model = distributed.fit(AutoAUC(embedder=words, cv=2), frame, y)
    assert "vectors" in model.members_
    scores = distributed.decision_function(model, frame).compute()
    assert_allclose(scores, model.decision_function(table), atol=1e-5)


def test_a_spelling_is_settled_once_for_all_partitions():
    rng = np.random.default_rng(0)
    typed = pd.DataFrame(
        {"kg": np.r_[rng.integers(10, 90, 50) / 10, rng.uniform(1, 9, 50).round(3)]}
    )
    model = AutoAUC(members=["linear"]).fit(typed, typed["kg"] > 5)
    cells = [
        f"{v:.{1 if k < 50 else 3}f}".replace(".", ",")
        for k, v in enumerate(typed["kg"])
    ]
    lazy = dd.from_pandas(pd.DataFrame({"kg": cells}), 2)
    found = distributed.decision_function(model, lazy).compute()
    np.testing.assert_allclose(found, model.decision_function(typed), atol=1e-6)
