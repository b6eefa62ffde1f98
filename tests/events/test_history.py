"""Histories equal a slow, obvious version, and nothing later can change them."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn import config_context
from sklearn.pipeline import make_pipeline

from sklearn_wauc import AutoAUC, distributed
from sklearn_wauc._logs import history
from sklearn_wauc.datasets import make_event_log
from sklearn_wauc.events import HistoryEncoder, snapshots

START = pd.Timestamp("2024")


def days(counts):
    return START + pd.to_timedelta(counts, "D")


def made_up(seed, n=900):
    """Whole days, so that events tie with each other, with cut-offs and with edges."""
    rng = np.random.default_rng(seed)
    log = pd.DataFrame(
        {
            "entity": rng.integers(12, size=n),
            "time": days(rng.integers(120, size=n)),
            "kind": rng.choice(["buy", "refund"], n),
            "shop": rng.choice([*(f"s{k}" for k in range(70)), None], n),
            "amount": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
        }
    )
    rows = pd.DataFrame(
        {"entity": rng.integers(13, size=50), "time": days(rng.integers(-2, 125, 50))}
    )
    return log, rows, log.iloc[:30, :2]


def slowly(log, cases, entity, now):
    past = log[(log["entity"] == entity) & (log["time"] <= now)]
    ages, usual = (now - past["time"]).dt.days, past["amount"].mean()
    recent, middle = past[ages < 8], past[ages < 24]
    refunds, known = past[past["kind"] == "refund"], past.dropna(subset="amount")
    gaps = past["time"].drop_duplicates().sort_values().diff().dt.days
    return {
        "events in the last 2 days": sum(ages < 2),
        "events in the last 96 days": sum(ages < 96),
        "events so far": len(past),
        "active moments in the last 24 days": middle["time"].nunique(),
        "days since the last event": ages.min(),
        "days since the first event": ages.max(),
        "usual days between events": gaps.mean(),
        "most days between events": gaps.max(),
        "days between the last two events": gaps.iloc[-1] if len(gaps) else np.nan,
        "refund events in the last 8 days": sum(recent["kind"] == "refund"),
        "share of refund events so far": (past["kind"] == "refund").mean(),
        "days since the last refund event": ages[refunds.index].min(),
        "distinct values of shop in the last 24 days": middle["shop"].nunique(),
        "distinct values of shop so far": past["shop"].nunique(),
        "new values of shop in the last 8 days": past["shop"].nunique()
        - past[ages >= 8]["shop"].nunique(),
        "total amount in the last 8 days": recent["amount"].sum(),
        "mean amount so far": usual,
        "lowest amount in the last 24 days": middle["amount"].min(),
        "highest amount so far": past["amount"].max(),
        "amount of the latest event": known["amount"][
            known["time"] == known["time"].max()
        ].mean(),
        "rise of mean amount in the last 8 days": recent["amount"].mean() - usual,
        "cases so far": sum((cases["entity"] == entity) & (cases["time"] <= now)),
    }


def encoder():
    return HistoryEncoder(horizon="8d", earlier_cases=True)


@pytest.mark.parametrize("seed", range(3))
def test_values_equal_a_slow_version(seed, monkeypatch):
    monkeypatch.setattr(history, "_EVENTS_AT_ONCE", 200)
    log, rows, cases = made_up(seed)
    found = encoder().fit_transform(rows, events=log, cases=cases)
    expected = pd.DataFrame([slowly(log, cases, *row) for row in rows.to_numpy()])
    assert_frame_equal(found[list(expected)], expected, check_dtype=False, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_nothing_after_a_cut_off_changes_its_columns(seed):
    log, _, cases = made_up(seed)
    rows = pd.DataFrame({"entity": range(13), "time": days(30 + 10 * seed)})
    accounts = pd.DataFrame({"entity": range(13), "closed": days(np.arange(13) * 9)})
    is_later = [table["time"] > rows["time"][0] for table in (log, cases)]
    changed = log.copy()
    changed.loc[is_later[0], ["entity", "kind", "amount"]] = 3, "other", 1e30
    closed = accounts["closed"].where(accounts["closed"] <= rows["time"][0])
    expected = encoder().fit_transform(rows, events=log, cases=cases, entities=accounts)
    for other in log[~is_later[0]], changed:
        tables = {
            "cases": cases[~is_later[1]],
            "entities": accounts.assign(closed=closed),
        }
        found = encoder().fit_transform(rows, events=other, **tables)
        assert_frame_equal(found, expected, check_exact=True)


def test_neither_order_nor_types_nor_library_matter():
    log, rows, cases = made_up(0)
    fitted = encoder().fit(rows, events=log, cases=cases)
    expected = fitted.transform(rows, events=log, cases=cases)
    written = log.assign(
        entity=log["entity"].map("{:03}".format),
        time=log["time"].dt.strftime("%d.%m.%Y"),
    )
    for other in log[::-1], written, pl.from_pandas(log), log.to_dict("records"):
        found = fitted.transform(
            rows, events=other, cases=cases.astype({"entity": float})
        )
        found = found.to_numpy() if hasattr(found, "shape") else pd.DataFrame(found)
        assert_allclose(found, expected, atol=1e-6)


def test_dask_gives_equal_values_or_refuses_a_split_entity():
    log, rows, cases = made_up(0)
    accounts = pd.DataFrame({"entity": range(13), "town": [*"abc" * 4, "a"]})
    tables = {"cases": cases, "entities": accounts}
    fitted, lazy = encoder().fit(rows, events=log, **tables), dd.from_pandas(log, 3)
    found = distributed.history(
        fitted, rows, events=lazy.shuffle(on="entity"), **tables
    )
    assert_frame_equal(found, fitted.transform(rows, events=log, **tables))
    with pytest.raises(ValueError, match="several partitions"):
        distributed.history(fitted, rows, events=lazy, **tables)


@pytest.mark.parametrize("until_case", [False, True])
def test_snapshots_equal_a_slow_version(until_case):
    log, _, cases = made_up(1, 200)
    found = snapshots(
        log,
        cases,
        horizon="8d",
        every="4d",
        quiet="6d",
        until_case=until_case,
        as_of=days(100),
    )
    expected = []
    for now in found["time"].unique():
        for entity in range(12):
            ages = (now - log["time"][log["entity"] == entity]).dt.days
            due = (cases["time"][cases["entity"] == entity] - now).dt.days
            if ages.between(0, 5).any() and not (until_case and (due <= 0).any()):
                expected.append((now, entity, 1 if due.between(1, 8).any() else -1))
    assert (
        sorted(found[["time", "entity", "label"]].itertuples(index=False)) == expected
    )
    assert found["known_at"].max() <= days(100)


def test_thinned_negatives_keep_their_weight():
    log, cases, _ = make_event_log(200, random_state=0)
    names = {"entity": "account", "time": "at", "horizon": "30d"}
    whole, thin = (snapshots(log, cases, **names, max_rows=n) for n in (None, 600))
    assert len(thin) < 650 < len(whole)
    assert_allclose(
        *(t.groupby(["at", "label"])["weight"].sum() for t in (whole, thin))
    )


def test_a_pipeline_routes_the_log():
    log, cases, _ = make_event_log(200, random_state=0)
    names = {"entity": "account", "time": "at", "horizon": "30d"}
    rows = snapshots(log, cases, **names)
    X, ranker = rows[["account", "at"]], AutoAUC(members=["linear"])
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(HistoryEncoder(**names), ranker).fit(
            X, rows["label"], events=log
        )
        found = model.decision_function(X, events=log)
    assert_array_equal(
        found, ranker.decision_function(model[0].transform(X, events=log))
    )
