"""AutoAUC's members under MultiInstanceAUC."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklearn_wauc import MultiInstanceAUC
from sklearn_wauc.datasets import make_bags
from sklearn_wauc.persistence import load_model, save_model


def bags(seed):
    """Two of thirty columns matter, so that distances say little."""
    X = np.random.default_rng(seed).normal(size=(3000, 30))
    truth = np.where((X[:, 0] > 0.5) & (np.abs(X[:, 1]) < 0.7), 1, -1)
    return make_bags(X, truth, random_state=seed)[:2]


def test_trees_find_what_the_kernel_misses_and_are_saved(tmp_path):
    model = MultiInstanceAUC(kernel="rbf", n_components=200, random_state=0)
    (X, y), test = bags(0), bags(1)
    alone = model.fit(X, y).score(*test)
    assert model.set_params(members=["boosted"]).fit(X, y).score(*test) > alone + 0.05
    assert 0.3 < np.mean(model.bag_predict(*test) > 0) < 0.7
    save_model(model, tmp_path / "bags.wauc")
    loaded = load_model(tmp_path / "bags.wauc")
    assert_array_equal(loaded.decision_function(X), model.decision_function(X))
    assert model.set_params(members=None).fit(X, y).score(*test) == alone


def test_a_linear_model_takes_no_members():
    with pytest.raises(ValueError, match="Set kernel='rbf'"):
        MultiInstanceAUC(members="auto").fit(*bags(0))
