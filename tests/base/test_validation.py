import dask
import pytest
from marks import on_noise
from oracles import make_problem
from sklearn.utils import validation

import sklearn_wauc
from sklearn_wauc._base import Estimator
from sklearn_wauc.recommendation import _matrix

EXPORTED = [getattr(sklearn_wauc, name) for name in sklearn_wauc.__all__]
# An estimator with folds, or one that wraps another, passes X on to those
# fits, which each check it.
PLAIN = [
    cls
    for cls in EXPORTED
    if isinstance(cls, type) and issubclass(cls, Estimator)
    if not {"cv", "estimator"} & {*cls().get_params()}
]


@on_noise
@pytest.mark.parametrize("cls", PLAIN)
def test_x_is_validated_once_in_each_call(cls, monkeypatch):
    X, y = make_problem(0)
    X, check_array, checked = X.clip(0), validation.check_array, []

    def counting(array, *args, **options):
        checked.append(getattr(array, "shape", None))
        return check_array(array, *args, **options)

    for module in validation, _matrix:
        monkeypatch.setattr(module, "check_array", counting)
    model = cls().fit(X, y)
    assert checked.count(X.shape) == 1
    model.decision_function(X)
    assert checked.count(X.shape) == 2
    model.score(X, y)
    assert checked.count(X.shape) == 3


def test_a_fitted_model_passes_through_dask_whole():
    X, y = make_problem(0)
    model = sklearn_wauc.WSAUC().fit(X, y)
    task = dask.delayed(lambda fitted: fitted.score(X, y))(model)
    assert task.compute(scheduler="synchronous") == model.score(X, y)
