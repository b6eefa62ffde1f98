"""Pure noise, of any shape, gets a held-out AUC near a half, or else a warning."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from sklearn_wauc import AutoAUC
from sklearn_wauc._folds import near_copies
from sklearn_wauc.model_selection import cross_val_decision

TREES = ["forest", "boosted"]
SHAPES = {
    "an amount and two small categories": lambda r, n: np.c_[
        r.lognormal(4, 1, n).round(2), r.integers(2, size=n), r.integers(3, size=n)
    ],
    "one column": lambda r, n: r.normal(size=(n, 1)),
    "whole numbers": lambda r, n: r.integers(30, size=(n, 2)),
    "flags": lambda r, n: r.integers(2, size=(n, 9)),
    "a few cells": lambda r, n: r.integers(3, size=(n, 2)),
}


def noise(seed, shape="an amount and two small categories", n=600):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(SHAPES[shape](rng, n)).add_prefix("x")
    return table, 1 * (rng.random(n) < 0.3)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_noise_averages_a_half(shape):
    aucs = [
        AutoAUC(members=TREES).fit(*noise(k, shape, 2000)).held_out_auc_
        for k in range(4)
    ]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.025)


def exported_twice(table, y, **changes):
    first = table.assign(**{name: values[0] for name, values in changes.items()})
    second = table.assign(**{name: values[1] for name, values in changes.items()})
    return pd.concat([first, second], ignore_index=True), np.r_[y, y]


DAYS = pd.Series(pd.date_range("2024-01-01", periods=600, freq="7h"))


@pytest.mark.parametrize(
    "changes",
    [
        {"day": ("2024-01-01", "2024-02-01")},
        {"day": (DAYS, DAYS + pd.Timedelta(days=7))},
        {
            "day": (1, 2),
            "key": ([f"a{k}" for k in range(600)], [f"b{k}" for k in range(600)]),
        },
    ],
    ids=["another date", "shifted dates", "another id too"],
)
@pytest.mark.slow
def test_near_copies_share_a_fold(changes):
    table, y = exported_twice(*noise(0), **changes)
    assert AutoAUC(members=TREES).fit(table, y).held_out_auc_ < 0.57


def test_near_copies_share_a_fold_of_any_estimator_and_of_a_forecast():
    table, y = exported_twice(*noise(0), day=(0.0, 0.001))
    assert (
        roc_auc_score(y, cross_val_decision(KNeighborsClassifier(1), table, y)) < 0.57
    )
    model = AutoAUC(members=TREES).fit(table, y, time=np.arange(1200))
    assert model.held_out_auc_ < 0.6


def test_near_copies_are_the_rows_that_differ_in_one_column():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 5)).repeat(rng.integers(1, 4, 60), axis=0)
    X[:, 2] = rng.normal(size=len(X))
    units = near_copies(X)
    expected = (X[:, None] != X).sum(axis=2) <= 1
    assert ((units[:, None] == units) == expected).all()


def test_rows_of_one_kind_are_no_near_copies():
    rng = np.random.default_rng(0)
    town = rng.integers(100, size=1500)
    assert near_copies(np.c_[town, town % 7, town * 2.5, rng.normal(size=1500)]) is None
    assert near_copies(noise(0, "flags")[0]) is None


@pytest.mark.slow
def test_a_memorised_column_makes_the_folds():
    table, y = noise(0, n=150)
    rng, who = np.random.default_rng(1), np.arange(150).repeat(8)
    table = table.iloc[who].assign(x1=rng.normal(size=1200), x2=rng.normal(size=1200))
    model = AutoAUC(members=TREES)
    assert model.fit(table, y[who], groups=False).held_out_auc_ > 0.7
    assert model.fit(table, y[who]).held_out_auc_ < 0.62
    assert model.findings_[0]["column"] == "x0"


@pytest.mark.slow
def test_copies_with_jitter_stay_in_one_fold():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 5)).repeat(2, 0) + 1e-3 * rng.normal(size=(800, 5))
    model = AutoAUC(members=TREES).fit(X, rng.integers(2, size=400).repeat(2))
    assert model.held_out_auc_ < 0.6
