from itertools import permutations

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from oracles import make_problem
from sklearn.pipeline import make_pipeline
from tables import make_table

from sklearn_wauc import WSAUC, AutoAUC
from sklearn_wauc.inspection import contributions
from sklearn_wauc.preprocessing import TableEncoder


def shapley(model, row, background):
    """Every order of the columns, against the whole background."""
    orders, total = list(permutations(range(len(row)))), np.zeros(len(row))
    for order in orders:
        rows = background.copy()
        for column in order:
            total[column] -= model.decision_function(rows).mean()
            rows[:, column] = row[column]
            total[column] += model.decision_function(rows).mean()
    return total / len(orders)


@pytest.mark.parametrize(
    ("model", "error"),
    [(WSAUC(), 1e-9), (AutoAUC(members=["kernel", "boosted"]), 0.06)],
)
def test_it_equals_the_definition(model, error):
    X, y = make_problem(0, n=200, d=3)
    found = contributions(model.fit(X, y), X[:2], background=X[100:140], random_state=0)
    assert_allclose(
        found, [shapley(model, row, X[100:140]) for row in X[:2]], atol=error
    )
    gaps = model.decision_function(X[:2]) - model.decision_function(X[100:140]).mean()
    assert_allclose(found.sum(axis=1), gaps)


@pytest.mark.parametrize("convert", [lambda table: table, pl.from_pandas])
def test_raw_columns_of_a_linear_pipeline_are_exact(convert):
    table, y = make_table(120)
    model = make_pipeline(TableEncoder(sparse_output=False), WSAUC()).fit(table, y)
    X, names = model[0].transform(table), model[0].get_feature_names_out()
    parts = (X[:3] - X.mean(axis=0)) * model[1].coef_
    expected = [parts[:, [n.startswith(c) for n in names]].sum(axis=1) for c in table]
    found = contributions(model, convert(table[:3]), background=convert(table))
    assert_allclose(found.T, expected, atol=1e-9)
