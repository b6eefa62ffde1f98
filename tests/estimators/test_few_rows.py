"""A few rows take shorter paths than many do, and must get the same scores."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from tables import make_table

from sklearn_wauc import AutoAUC
from sklearn_wauc._members import stored_trees
from sklearn_wauc.preprocessing import TableEncoder


@pytest.mark.parametrize(
    "member", ["linear", "additive", "kernel", "forest", "boosted", "histogram"]
)
def test_one_row_scores_as_it_does_among_many(member, monkeypatch):
    table, y = make_table(500)
    table["branch_id"] = np.arange(500) % 12
    encoder = TableEncoder(categories=["branch_id"], drop=["note"])
    model = AutoAUC(members=[member], encoder=encoder, cv=2).fit(table, y)
    new = make_table(3000, seed=1)[0]
    new.loc[:3, "town"] = ["Genf", None, "bern", ""]
    new.loc[4:6, "amount"] = [np.nan, -1e9, table["amount"].max()]
    new.loc[7, "branch_id"] = 99
    one_by_one = [model.decision_function(new[k : k + 1])[0] for k in range(20)]
    some = model.decision_function(new[:100])
    monkeypatch.setattr(stored_trees, "_FEW_CELLS", 0)
    many = model.decision_function(new)
    assert_allclose(one_by_one, many[:20], atol=1e-4)
    assert_allclose(some, many[:100], atol=1e-4)
