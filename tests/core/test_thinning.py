import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from sklearn_wauc._core.data import RowSet, thin


@pytest.mark.parametrize(
    ("n_rows", "expected"),
    [(0, []), (3, [0, 1, 2]), (4, [0, 2]), (6, [0, 2, 4]), (7, [0, 3, 6])],
)
def test_every_kind_of_rows_is_thinned_alike(n_rows, expected):
    rows = np.arange(n_rows)
    assert thin(rows.tolist(), at_most=3) == expected
    assert_array_equal(thin(rows, at_most=3), expected)
    assert_array_equal(thin(RowSet(rows, rows + 1.0), at_most=3).weights - 1, expected)
    matrix = thin(sparse.csr_array(rows[:, None]), at_most=3)
    assert_array_equal(matrix.toarray().ravel(), expected)
