import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit

from sklearn_wauc import SAMULT, AutoAUC
from sklearn_wauc.model_selection import cross_val_decision
from sklearn_wauc.persistence import load_model, save_model

QUICK = ["linear", "additive"]


def drifting(seed, n=2400):
    """Each month favours other shops, which shuffled folds can learn."""
    rng, month = np.random.default_rng(seed), np.arange(n) * 12 // n
    shop, steady = rng.integers(4, size=n), rng.normal(size=n)
    odds = 0.7 * steady + rng.normal(0, 1.5, (12, 4))[month, shop]
    return np.c_[month, shop, steady], np.where(rng.logistic(size=n) < odds, 1, -1)


@pytest.mark.slow
def test_the_figure_is_a_forecast():
    errors, covered = [], []
    for seed in range(3):
        X, y = drifting(seed)
        past = X[:, 0] < 10
        shuffled = AutoAUC(members=["boosted"]).fit(X[past], y[past])
        model = AutoAUC(members=["boosted"]).fit(X[past], y[past], time=X[past, 0])
        true = model.score(X[~past], y[~past])
        errors.append([shuffled.held_out_auc_ - true, model.held_out_auc_ - true])
        covered.append(model.held_out_interval_[0] < true < model.held_out_interval_[1])
    assert np.mean(errors, axis=0)[0] > 0.1
    assert abs(np.mean(errors, axis=0)[1]) < 0.06
    assert all(covered)


def test_each_period_is_scored_by_earlier_rows_alone(tmp_path):
    X, y = drifting(0, 800)
    days = np.datetime64("2024-01-01") + np.arange(800).astype("m8[D]")
    model = AutoAUC(members=["linear"]).fit(X, y, time=days)
    assert_array_equal(np.isnan(model.forecast_scores_), np.arange(800) < 400)
    assert not np.isnan(model.held_out_scores_).any()
    for k, period in enumerate(model.periods_):
        rows = slice(400 + 100 * k, 500 + 100 * k)
        assert (period["start"], period["end"]) == (days[rows][0], days[rows][-1])
        assert period["auc"] == pytest.approx(
            roc_auc_score(y[rows], model.forecast_scores_[rows])
        )
    changed = y.copy()
    changed[700:] = np.random.default_rng(0).permutation(y[700:])
    again = AutoAUC(members=["linear"]).fit(X, changed, time=days)
    assert_allclose(
        [p["auc"] for p in again.periods_[:3]],
        [p["auc"] for p in model.periods_[:3]],
        atol=0.01,
    )
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").periods_ == model.periods_


def test_late_reports_do_not_make_recent_rows_safe():
    rng, day = np.random.default_rng(0), np.arange(3000)
    X = np.c_[day, rng.normal(size=3000)]
    truth = rng.logistic(size=3000) < X[:, 1] - 1.5
    y = 1 * (truth & (day + rng.exponential(500, 3000) < 3000))
    places = []
    for marks in {}, {"time": day}:
        scores = AutoAUC(members=QUICK).fit(X, y, **marks).decision_function(X)
        places.append(roc_auc_score(day >= 2700, scores))
    assert places[0] < 0.3
    assert places[1] == pytest.approx(0.5, abs=0.1)


def test_times_of_any_type_agree_and_are_routed():
    X, y = drifting(0, 300)
    days = pd.Series(pd.date_range("2024-01-01", periods=300))
    expected = AutoAUC(members=["linear"]).fit(X, y, time=np.arange(300)).held_out_auc_
    for time in (
        days,
        days.dt.strftime("%d/%m/%Y"),
        pl.from_pandas(days),
        [*days.dt.date],
        days.dt.tz_localize("UTC"),
    ):
        assert (
            AutoAUC(members=["linear"]).fit(X, y, time=time).held_out_auc_ == expected
        )
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(AutoAUC(), {"members": [["linear"]]}, cv=2)
        assert search.fit(X, y, time=days).best_estimator_.held_out_auc_ == expected


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ("day", "table.name."),
        (np.zeros(300), "only one value"),
        (np.r_[np.arange(299), np.nan], "row 299"),
        (np.arange(10), "inconsistent"),
    ],
)
def test_wrong_times_are_refused(time, message):
    with pytest.raises(ValueError, match=message):
        AutoAUC().fit(*drifting(0, 300), time=time)


def test_cross_val_decision_goes_forward_in_time():
    X, y = drifting(0, 300)
    scores = cross_val_decision(SAMULT(), X, y, cv=TimeSeriesSplit(2))
    assert np.isnan(scores[:100]).all()
    assert_allclose(
        scores[200:], SAMULT().fit(X[:200], y[:200]).decision_function(X[200:])
    )


def test_a_forecast_keeps_groups_apart_whether_given_or_found():
    rng, who = np.random.default_rng(0), np.arange(200).repeat(5)
    X = np.c_[rng.normal(size=(200, 2))[who], rng.normal(size=(1000, 2))]
    y, days = rng.integers(2, size=200)[who], rng.integers(100, size=1000)
    model = AutoAUC(members=["forest"])
    assert model.fit(X, y, time=days, groups=False).held_out_auc_ > 0.65
    given = model.fit(X, y, time=days, groups=who).held_out_auc_
    assert given < 0.6
    assert model.fit(X, y, time=days).held_out_auc_ == pytest.approx(given, abs=0.04)


def test_a_missing_forecast_is_remarked():
    X, y = drifting(0, 300)
    y[100:] = 1
    with pytest.warns(UserWarning, match="no forecast"):
        model = AutoAUC(members=["linear"]).fit(X, y, time=np.arange(300))
    assert np.isnan(model.held_out_auc_)
