import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import make_problem, pair_auc, thesis_terms
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import SGDClassifier

from sklearn_wauc import OAM, SAMULT, SOLA, SPAM, OnePassAUC
from sklearn_wauc.datasets import make_gaussian_ranking
from sklearn_wauc.model_selection import prequential_auc

LEARNERS = [
    SOLA(),
    SOLA(half_life=50),
    SOLA(algorithm="saddle"),
    OAM(buffer_size=20, random_state=0),
    OnePassAUC(),
    SPAM(l1_ratio=0.3),
]
every_learner = pytest.mark.parametrize("model", LEARNERS, ids=repr)


def transcribe(X, y, update, block=lambda t: 1):
    """Recompute every statistic from all rows so far, at every step."""
    t, d = 0, X.shape[1]
    v, iterates = np.zeros(d), []
    while t < len(y):
        start, t = t, min(t + block(t), len(y))
        if len(set(y[:t])) < 2:
            continue
        Z = (X[:t] - X[:t].mean(axis=0)) / X[:t].std(axis=0)
        terms = thesis_terms(y[:t], 0.9)
        sets = {code: Z[y[:t] == code] for code in set(y[:t])}
        alpha = d / 2 * sum(z / len(sets[a]) + z / len(sets[b]) for z, a, b in terms)
        rate = 0.3 / np.sqrt(d * t)
        v = update(v, Z[start:], y[start:t], sets, terms, t, alpha, rate)
        iterates += [v] * (t - start)
    return np.mean(iterates, axis=0) / X.std(axis=0)


def against(label, terms):
    return [(z, b, 1) for z, a, b in terms if a == label] + [
        (z, a, -1) for z, a, b in terms if b == label
    ]


def block_sola(v, rows, labels, sets, terms, t, alpha, rate):
    G, weighted = len(rows) * alpha * v, []
    for x, label in zip(rows, labels, strict=True):
        for z, other, side in against(label, terms):
            q = z * t / len(sets[label])
            G = G + q * (v @ x - v @ sets[other].mean(axis=0) - side) * x
            weighted.append((q, x))
    kappa = sum(q * (x @ G) ** 2 for q, x in weighted) / (G @ G) + len(rows) * alpha
    return v - rate * G / (1 + rate * kappa)


def make_row_sola():
    a, b, m = {}, {}, {}

    def update(v, rows, labels, sets, terms, t, alpha, rate):
        x, q = rows[0], t / len(sets[labels[0]])
        s, G, kappa = v @ x, alpha * v, alpha
        for z, A, B in terms:
            k = A, B
            a_k, b_k, m_k = a.get(k, 0), b.get(k, 0), m.get(k, 0)
            qA, qB = q * (labels[0] == A), q * (labels[0] == B)
            G = G + z * (qA * (s - a_k - 1 - m_k) + qB * (s - b_k + 1 + m_k)) * x
            kappa += z * (qA + qB) * x @ x
            small = 1 / (np.sqrt(t) + qA + qB)
            a[k], b[k] = a_k + small * qA * (s - a_k), b_k + small * qB * (s - b_k)
            m[k] = m_k + small * ((qB - qA) * s - m_k)
        return v - rate * G / (1 + rate * kappa)

    return update


def spam(v, rows, labels, sets, terms, t, alpha, rate):
    x, q, pairs = rows[0], t / len(sets[labels[0]]), against(labels[0], terms)
    G = sum(q * z * (v @ (x - sets[o].mean(axis=0)) - side) * x for z, o, side in pairs)
    rate /= 1 + rate * q * sum(z for z, _, _ in pairs) * x @ x
    v = v - rate * G
    return (
        np.sign(v)
        * np.maximum(abs(v) - rate * alpha * 0.15, 0)
        / (1 + rate * alpha * 0.7)
    )


def one_pass(v, rows, labels, sets, terms, t, alpha, rate):
    G, kappa = alpha * v, alpha
    for z, other, side in against(labels[0], terms):
        gaps = rows[0] - sets[other]
        G = G + z * (gaps @ v - side) @ gaps / len(gaps)
        kappa += z * np.sum(gaps**2) / len(gaps)
    return v - rate * G / (1 + rate * kappa)


def oam(v, rows, labels, sets, terms, t, alpha, rate):
    G = alpha * v
    for z, other, side in against(labels[0], terms):
        for gap in side * (rows[0] - sets[other]):
            G = G - z * gap * (gap @ v < 1) / t
    return v - rate * G / (1 + rate * alpha)


@pytest.mark.parametrize("name", ["block", "saddle", "spam", "one pass", "oam"])
def test_equals_its_transcription(name):
    X, y = make_problem(0, n=200)
    model, *rule = {
        "block": (SOLA(), block_sola, lambda t: int(np.clip(t // 32, 1, 512))),
        "saddle": (SOLA(algorithm="saddle"), make_row_sola()),
        "spam": (SPAM(l1_ratio=0.3), spam),
        "one pass": (OnePassAUC(), one_pass),
        "oam": (OAM(), oam),
    }[name]
    assert_allclose(model.fit(X, y).coef_[0], transcribe(X, y, *rule), rtol=1e-9)


@every_learner
@pytest.mark.parametrize("n_cuts", [5, 299])
def test_cuts_pickling_and_scoring_change_nothing(model, n_cuts):
    X, y = make_problem(0, n=300)
    cuts = np.sort(
        np.random.default_rng(0).choice(range(1, 300), n_cuts, replace=False)
    )
    stream = clone(model)
    for k, rows in enumerate(np.split(np.arange(300), cuts)):
        chunk = X[rows]
        stream.partial_fit(sparse.csr_array(chunk) if k % 7 == 3 else chunk, y[rows])
        chunk[:] = np.nan
        if k % 50 == 1:
            stream.decision_function(X)
            loaded = pickle.loads(pickle.dumps(stream))
            assert_allclose(loaded.decision_function(X), stream.decision_function(X))
            # Saving ends a block early, after which the steps fall elsewhere.
            stream = stream if stream._feed_.waiting else loaded
    whole = clone(model).fit(X, y)
    assert_allclose(stream.decision_function(X), whole.decision_function(X), atol=1e-10)


def test_scores_reflect_a_waiting_row():
    X, y = make_problem(0, n=3000)
    model = SOLA().fit(X, y)
    before = model.coef_
    assert (model.partial_fit(X[:1], y[:1]).coef_ != before).all()


@every_learner
def test_memory_does_not_grow(model):
    X, y = make_problem(0, n=600)
    model = clone(model).fit(X, y)
    early = len(pickle.dumps(model))
    assert len(pickle.dumps(model.partial_fit(X, y).partial_fit(X, y))) < early + 3000


@every_learner
def test_opens_with_one_kind_and_survives_any_units(model):
    X, y = make_gaussian_ranking(3000, 4, auc=0.95, random_state=0)
    X, names = X * [1e-3, 1, 1e3, 1] + [0, 1e8, 0, -50], np.where(y > 0, 2, 1)
    model = clone(model).partial_fit(X[y < 0], names[y < 0])
    assert not model.decision_function(X).any()
    assert model.partial_fit(X, names).score(X, names) > 0.93


@every_learner
@pytest.mark.parametrize("bad", [np.nan, 1e200])
@pytest.mark.parametrize("length", [1, 50])
def test_bad_chunk_is_refused_whole(model, bad, length):
    X, y = make_problem(0, n=200)
    stream, spoiled = clone(model).fit(X[:100], y[:100]), X[:length].copy()
    spoiled[-1, 0] = bad
    with pytest.raises(ValueError, match="NaN|overflow"):
        stream.partial_fit(spoiled, y[:length])
    assert_array_equal(
        stream.partial_fit(X[100:], y[100:]).coef_, clone(model).fit(X, y).coef_
    )


@every_learner
def test_weights_decide_between_contradicting_rows(model):
    X, y = make_gaussian_ranking(2000, 2, random_state=0)
    wrong = np.arange(2000) % 3 > 0
    fitted = clone(model).fit(X, np.where(wrong, -y, y), np.where(wrong, 0.01, 1))
    assert fitted.score(X, y) > 0.85


def test_wide_sparse_stream():
    X = sparse.random(
        200, 200_000, 1e-5, format="csr", random_state=np.random.default_rng(0)
    )
    y = np.resize([1, -1], 200)
    X = sparse.hstack([X, (y[:, None] > 0) * 1.0], format="csr")
    # A weight is in its column's units, so compare what each adds to a score.
    effects = np.abs(SOLA().fit(X, y).coef_[0]) * X.max(axis=0).toarray().ravel()
    assert effects[-1] > 10 * effects[:-1].max()
    with pytest.raises(MemoryError, match="SOLA"):
        OnePassAUC().fit(X, y)


@pytest.mark.parametrize("cls", [SOLA, SAMULT])
def test_forgetting_follows_a_reversal(cls):
    X, y = make_gaussian_ranking(6000, 3, random_state=0)
    y[:4500] *= -1
    assert cls().fit(X, y).score(X[-500:], y[-500:]) < 0.2
    assert cls(half_life=200).fit(X, y).score(X[-500:], y[-500:]) > 0.87


def test_samult_forgets_by_exact_weights():
    X, y = make_problem(0)
    stream = SAMULT(half_life=20)
    for rows in np.split(np.arange(60), [1, 2, 30]):
        stream.partial_fit(X[rows], y[rows])
    assert_allclose(
        stream.coef_, SAMULT().fit(X, y, 2 ** (np.arange(-60, 0) / 20)).coef_
    )


@pytest.mark.parametrize("convert", [np.array, pd.DataFrame, pl.DataFrame])
def test_prequential_auc_tests_before_it_trains(convert):
    X, y = make_problem(0)
    scores = np.array(
        [
            SAMULT().fit(X[: i // 5 * 5], y[: i // 5 * 5]).decision_function(X[[i]])[0]
            for i in range(10, 60)
        ]
    )
    auc, found = prequential_auc(
        SAMULT(), convert(X), y, batch_size=5, warm_up=10, return_scores=True
    )
    assert_allclose(found, np.r_[np.full(10, np.nan), scores])
    assert auc == pytest.approx(pair_auc(scores[y[10:] == 1], scores[y[10:] == -1]))


def test_prequential_auc_takes_scikit_learn_learners():
    X, y = make_gaussian_ranking(500, auc=0.99, random_state=0)
    assert prequential_auc(SGDClassifier(random_state=0), X, y, batch_size=50) > 0.9
    with pytest.raises(ValueError, match="No rows are left"):
        prequential_auc(SOLA(), X, y, warm_up=500)
