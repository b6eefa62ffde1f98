import numpy as np
from numpy.testing import assert_allclose

from sklearn_wauc._core.data import Fold, cross_fit, yardsticks_of


def test_folds_of_any_scale_are_put_on_one():
    final, rows = np.random.default_rng(0).normal(3, 2, 90), np.arange(90)
    folds = [Fold(rows[rows % 3 != k], rows[rows % 3 == k]) for k in (0, 1, 1)]

    def fit_and_score(k, rows):
        return 10.0**k * final[rows] - 7 * k

    yardsticks = yardsticks_of(folds, rows % 5 / 2)
    found = cross_fit(fit_and_score, folds, yardsticks, 90, like=final)
    assert_allclose(found, np.where(rows % 3 == 2, np.nan, final))
