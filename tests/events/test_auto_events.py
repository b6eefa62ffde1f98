import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from sklearn_wauc import AutoAUC, AutoBagAUC, AutoEventAUC, encode_bags, inspection
from sklearn_wauc._folds import own_held_out
from sklearn_wauc._labels import read_labels
from sklearn_wauc.datasets import make_event_log
from sklearn_wauc.events import snapshots
from sklearn_wauc.persistence import load_model, save_model

LOG, CASES, ACCOUNTS = make_event_log(500, n_days=500, random_state=0)
NAMES = {"entity": "account", "time": "at", "horizon": "30d"}
TODAY = pd.Timestamp("2024-12-01")


def quick(**params):
    return AutoEventAUC(AutoAUC(members=["linear"]), **NAMES | params)


@pytest.fixture(scope="module")
def model():
    return quick().fit(LOG, CASES, entities=ACCOUNTS, as_of=TODAY)


def test_the_forecast_foretells_later_cut_offs(model):
    later = model.score(LOG, CASES, entities=ACCOUNTS)
    assert later > 0.75
    assert model.held_out_auc_ - 0.02 < later < model.held_out_interval_[1]
    rows = snapshots(LOG, CASES, **NAMES).query("at >= @TODAY")
    chances = model.probability(LOG, at=rows, entities=ACCOUNTS)
    assert chances.mean() == pytest.approx(np.mean(rows["label"] > 0), rel=0.35)


def test_nothing_after_today_changes_the_model_or_its_list(model):
    past, known = LOG[LOG["at"] <= TODAY], CASES[CASES["at"] <= TODAY]
    known = known[known["account"].isin(past["account"])]
    other = clone(model).fit(past, known, entities=ACCOUNTS, as_of=TODAY)
    ranked = model.rank(LOG, entities=ACCOUNTS, as_of=TODAY)
    pd.testing.assert_frame_equal(
        other.rank(past, entities=ACCOUNTS, as_of=TODAY), ranked
    )
    assert set(ranked["account"]) == set(past["account"])
    assert ranked["percentile"].is_monotonic_decreasing
    scores = model.decision_function(LOG, at=ranked.assign(at=TODAY), entities=ACCOUNTS)
    assert_allclose(scores, ranked["score"], atol=1e-6)


def test_noise_is_not_flattered_though_a_case_ends_the_events():
    cases = LOG.groupby("account").sample(1, random_state=0)[::2][["account", "at"]]
    rng = np.random.default_rng(0)
    days = pd.to_timedelta(rng.uniform(0, 500, 20_000), "D") + pd.Timestamp("2024")
    log = pd.DataFrame({"account": rng.choice(ACCOUNTS["account"], 20_000), "at": days})
    ends = log["account"].map(cases.set_index("account")["at"])
    log = log[~(log["at"] > ends)]
    found = quick(until_case=True).fit(log, cases, entities=ACCOUNTS[["account"]])
    assert found.held_out_auc_ < 0.58


def test_who_is_ranked():
    assert [each["kind"] for each in quick().fit(LOG, CASES).findings_] == [
        "single cases"
    ]
    strict = quick(until_case=True, quiet="10d").fit(LOG, CASES)
    recent = LOG["account"][LOG["at"] > LOG["at"].max() - pd.Timedelta("10D")]
    assert set(strict.rank(LOG, cases=CASES)["account"]) == {*recent} - {
        *CASES["account"]
    }
    with pytest.raises(ValueError, match="Pass cases"):
        strict.rank(LOG)


def test_own_cut_offs_and_another_learner():
    rows = snapshots(LOG, CASES, **NAMES)
    found = AutoEventAUC(LogisticRegression(max_iter=999), **NAMES).fit(
        LOG, rows, as_of=TODAY
    )
    assert found.findings_[0]["kind"] == "open rows"
    assert found.cut_offs_.max() <= TODAY - pd.Timedelta("30D")
    assert found.score(LOG, rows) > 0.7


def test_a_flag_that_was_set_afterwards_is_left_out():
    ends = LOG["account"].map(CASES.set_index("account")["at"])
    log = LOG.assign(blocked=ends - LOG["at"] < pd.Timedelta("45D"))[
        ["account", "at", "blocked"]
    ]
    found = quick().fit(log, CASES)
    assert ("leak", "blocked") in [(f["kind"], f["column"]) for f in found.findings_]
    assert not any("blocked" in name for name in found.estimator_.feature_names_in_)


def test_a_saved_model_holds_no_id(model, tmp_path):
    save_model(model, tmp_path / "m")
    lists = (
        m.rank(LOG, entities=ACCOUNTS) for m in (model, load_model(tmp_path / "m"))
    )
    pd.testing.assert_frame_equal(*lists)
    assert b"A000" not in pickle.dumps(model)


def test_the_report_is_of_later_cut_offs_or_of_the_forecast(model):
    later = inspection.report(model, LOG, CASES, entities=ACCOUNTS)
    assert f"{model.score(LOG, CASES, entities=ACCOUNTS):.2f}" in later.summary
    own = inspection.report(model, LOG, CASES, entities=ACCOUNTS, as_of=TODAY)
    assert f"{model.held_out_auc_:.2f}" in own.summary
    with pytest.raises(ValueError, match="judging it takes"):
        model.score(LOG, CASES, entities=ACCOUNTS, as_of="2024-12-20")


ZONED = CASES.assign(at=CASES["at"].dt.tz_localize("Asia/Tokyo"))
REFUSED = {
    "of the .* cases .* match no entity.*'BA0": (
        {},
        CASES.assign(account="B" + CASES["account"]),
    ),
    "longer than the log": ({"horizon": "2 years"}, CASES),
    "has no unit": ({"horizon": 30}, CASES),
    "ambiguous": ({"horizon": "3M"}, CASES),
    "how far ahead": ({"horizon": None}, CASES),
    "time zone": ({}, ZONED),
    "No case lies within": ({}, CASES.assign(at=pd.Timestamp("2030"))),
    "no column 'when'": ({"time": "when"}, CASES),
    "rename that column": ({}, CASES.assign(label="fraud")),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input(message):
    params, cases = REFUSED[message]
    with pytest.raises(ValueError, match=message):
        quick(**params).fit(LOG, cases)


def test_scoring_needs_what_fitting_had(model):
    with pytest.raises(ValueError, match="Pass it as entities"):
        model.rank(LOG)
    with pytest.raises(ValueError, match="2 rows for"):
        model.rank(LOG, entities=pd.concat([ACCOUNTS, ACCOUNTS[:1]]))


def test_a_log_given_as_bags_is_pointed_here():
    log = LOG[:3000]
    y = encode_bags(
        np.where(log["account"].isin(CASES["account"]), 1, -1), log["account"]
    )
    with pytest.raises(ValueError, match="AutoEventAUC"):
        AutoBagAUC(members=["linear"]).fit(log.drop(columns="account"), y)


def late_table(n=3000):
    rng = np.random.default_rng(0)
    X, time = (
        pd.DataFrame(rng.normal(size=(n, 2)), columns=["a", "b"]),
        rng.uniform(0, 400, n),
    )
    known_at = time + rng.uniform(20, 60, n)
    is_known = (2 * X["a"] + rng.logistic(size=n) > 3) & (known_at < 400)
    return X, np.where(is_known, 1, -1), time, np.where(is_known, known_at, np.nan)


def test_late_outcomes_are_waited_for():
    X, y, time, known_at = late_table()
    model = AutoAUC(members=["linear"]).fit(X, y, time=time, known_at=known_at)
    assert model.findings_[0]["value"] == pytest.approx(np.mean(time > 342), abs=0.01)
    assert model.probability(X).mean() == pytest.approx(
        np.mean(y[time < 340] > 0), rel=0.05
    )
    for train, test in own_held_out(model, read_labels(y)).folds:
        assert np.nanmax(known_at[train]) <= time[test].min() > time[train].max() + 19
    with pytest.raises(ValueError, match="needs time"):
        model.fit(X, y, known_at=known_at)
    with pytest.raises(ValueError, match="before time"):
        model.fit(X, y, time=time, known_at=known_at - 100)


def test_the_date_of_an_outcome_is_no_feature():
    X, y, time, known_at = late_table()
    time, known_at = (
        pd.Timestamp("2024") + pd.to_timedelta(days.round(), "D")
        for days in (time, np.where(y > 0, known_at, time + np.arange(len(y)) % 50))
    )
    model = AutoAUC(members=["linear"]).fit(
        X.assign(closed=known_at), y, time=time, known_at=known_at
    )
    assert model.encoder_.kinds_["closed"] == "dropped"


def test_a_stretch_with_no_records_is_left_out():
    log, cases, _ = make_event_log(2000, n_days=500, random_state=0)
    kept = cases[~cases["at"].between("2024-05-01", "2024-11-01")]
    found = quick().fit(log, kept)
    assert "no cases" in [each["kind"] for each in found.findings_]
    assert not pd.Series(found.cut_offs_).between("2024-05-01", "2024-10-01").any()


def test_a_faulty_later_export_is_refused(model):
    stray = pd.concat([LOG, LOG[-1:].assign(at=pd.Timestamp("2026-06-01"))])
    with pytest.raises(ValueError, match="a few as late as 2026-06-01"):
        model.rank(stray, entities=ACCOUNTS)
    with pytest.raises(ValueError, match="other units"):
        model.rank(LOG.assign(amount=100 * LOG["amount"]), entities=ACCOUNTS)
    with pytest.raises(ValueError, match="both a log and cases"):
        model.score(LOG, CASES[CASES["at"] <= TODAY], entities=ACCOUNTS)


def test_a_status_of_today_is_left_out():
    status = np.where(ACCOUNTS["account"].isin(CASES["account"]), "closed", "open")
    found = quick().fit(LOG, CASES, entities=ACCOUNTS.assign(status=status))
    assert [f["column"] for f in found.findings_ if f["kind"] == "leak"] == ["status"]
