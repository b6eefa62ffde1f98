import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from tables import make_table

from sklearn_wauc import SAMULT, AutoAUC
from sklearn_wauc.inspection import check_table, column_effects
from sklearn_wauc.plotting import ColumnEffectsDisplay
from sklearn_wauc.preprocessing import TableEncoder

TABLE, Y = make_table(400)


def kinds(findings):
    return {(finding["kind"], finding["column"]) for finding in findings}


def test_a_sound_table_has_no_findings():
    assert check_table(TABLE, Y, new=make_table(400, seed=1)[0]) == []


@pytest.mark.parametrize(
    "leak", [Y * 3.5, np.where(Y > 0, "paid", "open"), np.where(Y > 0, np.nan, 1.0)]
)
def test_a_leak_is_named(leak):
    (found,) = check_table(TABLE.assign(leak=leak), Y)
    assert (found["kind"], found["column"], found["value"]) == ("leak", "leak", 1)
    assert "'leak'" in found["message"]


def test_near_copies_are_counted():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 8))).add_prefix("x")
    (found,) = check_table(pd.concat([table, table[:100].assign(x0=7.0)]))
    assert (found["kind"], found["value"]) == ("near copies", 0.5)


@pytest.mark.parametrize(
    ("kind", "column", "cells"),
    [
        ("units", "amount", TABLE["amount"] * 100),
        ("new code", "amount", TABLE["amount"].fillna(-999)),
        ("new code", "amount", -999),
        ("gaps", "amount", np.nan),
        ("unseen categories", "town", "Genf"),
    ],
)
def test_drift_is_named(kind, column, cells):
    found = check_table(TABLE, new=TABLE.assign(**{column: cells}))
    assert kinds(found) == {(kind, column)}


def test_labels_of_another_length_are_refused():
    with pytest.raises(ValueError, match="400"):
        check_table(TABLE, Y[:50])


@pytest.fixture(scope="module")
def blend():
    return AutoAUC(cv=2, members=["additive", "forest"]).fit(TABLE, Y)


def test_each_curve_is_the_mean_score_with_that_value(blend):
    rows = TABLE[:120]
    effects = column_effects(blend, rows)
    assert {effect["column"] for effect in effects} == set(TABLE)
    assert_allclose(sum(effect["importance"] for effect in effects), 1)
    usual, by_name = blend.decision_function(rows), {e["column"]: e for e in effects}
    assert by_name["claim_id"]["importance"] < 1e-6  # up to rounding
    assert by_name["amount"]["values"][-1] is None
    assert set(by_name["town"]["values"]) == {"Bern", "Chur", "Sion"}
    for name in "amount", "town", "opened":
        curve = by_name[name]
        for value, effect in zip(curve["values"], curve["effects"], strict=True):
            changed = rows.assign(**{name: np.nan if value is None else value})
            slow = np.mean(blend.decision_function(changed) - usual)
            assert_allclose(effect, slow, atol=1e-5)


def test_a_pipeline_is_explained_by_its_raw_columns():
    model = make_pipeline(TableEncoder(), SAMULT()).fit(TABLE, Y)
    amount = next(e for e in column_effects(model, TABLE) if e["column"] == "amount")
    assert np.all(np.diff(amount["effects"][:-1]) > 0)


def test_the_display_draws_the_main_columns(blend):
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    display = ColumnEffectsDisplay.from_estimator(blend, TABLE, n_columns=2)
    drawn = [effect["column"] for effect in display.effects if effect["values"]]
    assert [ax.get_title().split()[0] for ax in display.axes_] == drawn[:2]
    plt.close(display.figure_)
