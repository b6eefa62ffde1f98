import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from sklearn_wauc import (
    SAMULT,
)
from sklearn_wauc.datasets import make_gaussian_ranking
from sklearn_wauc.model_selection import one_standard_error

X, y = make_gaussian_ranking(10_000, 3, positive_share=0.3, random_state=0)


@pytest.mark.parametrize(("name", "chosen"), [("m__alpha", 2), ("C", 0)])
def test_one_standard_error(name, chosen):
    results = {
        "params": [{name: value} for value in (0.1, 1, 10, 100, 1000)],
        "mean_test_score": [0.79, 0.8, 0.785, 0.77, np.nan],
        "std_test_score": [0.04] * 5,
    } | {f"split{k}_test_score": None for k in range(5)}
    assert one_standard_error(results) == chosen


def test_one_standard_error_in_a_search():
    search = GridSearchCV(
        SAMULT(), {"alpha": ["auto", 0.1, 10]}, refit=one_standard_error
    )
    assert search.fit(X[:200], y[:200]).best_params_ == {"alpha": 10}
    with pytest.raises(ValueError, match="needs one penalty"):
        search.set_params(param_grid={"tol": [0.1]}).fit(X[:200], y[:200])
