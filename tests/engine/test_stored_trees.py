"""Trees that are rebuilt from arrays agree with scikit-learn's public ``predict``."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor

from sklearn_wauc._members.stored_trees import StoredTrees, arrays_of


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_rebuilt_trees_predict_as_the_fitted_ones(seed, gaps):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 50, (400, 4)).astype(np.float32)
    X[rng.random(X.shape) < gaps] = np.nan
    trees = [
        DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X[:200], target)
        for depth, target in [
            (1, np.ones(200)),
            (3, rng.random(200)),
            (None, X[:200, 0] > 9),
        ]
    ]
    arrays = [arrays_of(tree) for tree in trees]
    for _, values, *_ in arrays:  # a split of gaps from all numbers is at infinity
        values[np.isinf(values)] = 1e30
    expected = sum(tree.predict(X) for tree in trees)
    assert_allclose(StoredTrees.of(arrays)(X), expected, rtol=1e-6)
