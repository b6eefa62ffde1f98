"""monotonic_cst holds exactly, for every member and for the blend."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import AutoAUC, AutoSetAUC, OneVsRestAUC
from sklearn_wauc._core.trees.monotone import monotone_leaves

DIRECTIONS = {"debts": 1, "income": -1, "owner": 1, "wrong": -1}
MEMBERS = "linear", "additive", "kernel", "forest", "boosted", "histogram", "wide"


def make_loans(n=700, seed=0):
    """The truth breaks every one of the directions somewhere."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=["income", "wrong", "age"])
    X = X.assign(debts=rng.poisson(2, n), owner=1 * (rng.random(n) < 0.8))
    X["town"] = rng.choice(["Bern", "Basel", "Chur"], n)
    odds = np.sin(X["debts"]) - X["income"] * (1 + 2 * X["age"]) + X["wrong"] + X["age"]
    y = odds - X["owner"] > rng.logistic(size=n)
    return X.assign(income=X["income"].mask(rng.random(n) < 0.1)), y


X, Y = make_loans()


def worst_step(score):
    """The furthest that any row's score goes the wrong way, as one cell rises."""
    rows, steps = make_loans(60, seed=1)[0], []
    for name, direction in DIRECTIONS.items():
        grid = np.linspace(X[name].min() - 1, X[name].max() + 1, 40)
        swept = pd.concat([rows.assign(**{name: value}) for value in grid])
        steps.append(np.min(direction * np.diff(score(swept).reshape(40, -1), axis=0)))
    return min(steps)


@pytest.mark.parametrize("member", MEMBERS)
def test_each_member_keeps_the_directions_only_when_told(member):
    free = AutoAUC(members=[member], cv=2).fit(X, Y)
    assert worst_step(free.decision_function) < -0.01
    bound = free.set_params(monotonic_cst=DIRECTIONS).fit(X, Y)
    assert worst_step(bound.decision_function) > -1e-12
    assert bound.held_out_auc_ > 0.6


@pytest.mark.slow
def test_so_do_rules_sets_and_classes():
    options = {"monotonic_cst": DIRECTIONS, "cv": 2}
    ruled = AutoAUC(rules=["rule"], **options).fit(X.assign(rule=X["wrong"] > 0))
    sets = AutoSetAUC(**options).fit(X, 0.2 + 0.3 * Y + 0.1 * (X.index % 2))
    classes = OneVsRestAUC(AutoAUC(**options)).fit(X, 1 * Y + (X["age"] > 1))
    for model in ruled, sets, classes:
        assert worst_step(model.decision_function) > -1e-12


def test_a_matrix_takes_a_list_and_its_flags_stay_numbers():
    numbers = X.drop(columns="town")
    listed = [DIRECTIONS.get(name, 0) for name in numbers]
    model = AutoAUC(monotonic_cst=listed, cv=2).fit(numbers.to_numpy(), Y)
    assert "histogram" in model.members_
    assert (
        worst_step(lambda t: model.decision_function(t[numbers.columns].values))
        > -1e-12
    )


def test_every_column_may_have_a_direction():
    model = AutoAUC(monotonic_cst=[-1]).fit(X[["wrong"]].to_numpy(), Y)
    assert (np.diff(model.decision_function(np.linspace(-3, 3)[:, None])) <= 0).all()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"monotonic_cst": {"town": 1}}, "read as category"),
        ({"monotonic_cst": {"debt": 1}}, "Is it 'debts'"),
        ({"monotonic_cst": {"debts": 2}}, "1 for increasing"),
        ({"monotonic_cst": [1]}, "1 entries"),
        ({"members": [LogisticRegression()]}, "cannot keep"),
    ],
)
def test_what_could_not_hold_is_refused(params, message):
    with pytest.raises(ValueError, match=message):
        AutoAUC(**{"monotonic_cst": DIRECTIONS} | params).fit(X, Y)


def test_another_encoder_is_refused():
    with pytest.raises(ValueError, match="needs TableEncoder"):
        AutoAUC(monotonic_cst={"age": 1}, encoder=StandardScaler()).fit(X[["age"]], Y)


@pytest.mark.parametrize("seed", range(20))
def test_leaves_are_in_order_along_every_level(seed):
    rng = np.random.default_rng(seed)
    directions, weights = rng.integers(-1, 2, 4), rng.poisson(1, 16)
    leaves = monotone_leaves(rng.normal(size=16), weights, directions)
    for leaf, level in product(range(16), range(4)):
        assert (leaves[leaf | 8 >> level] - leaves[leaf]) * directions[level] >= 0
    assert monotone_leaves(leaves, weights, directions) == pytest.approx(leaves)


def test_the_default_forest_still_knows_rows_that_it_has_seen():
    """Held to the directions itself, it could not."""
    noise = np.random.default_rng(0).random(len(Y)) < 0.5
    model = AutoAUC(monotonic_cst=DIRECTIONS, cv=2).fit(X, noise)
    named = AutoAUC(monotonic_cst=DIRECTIONS, cv=2, members=model.members_).fit(
        X, noise
    )
    assert model.score(X, noise) > named.score(X, noise) + 0.05
    assert worst_step(model.decision_function) > -1e-6
