import pickle
import random

import numpy as np
import pytest
import torch
from marks import on_noise
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from torch import nn

from sklearn_wauc import SAMULT, neural
from sklearn_wauc.datasets import (
    flip_labels,
    hide_labels,
    make_bags,
    make_gaussian_ranking,
    make_sets,
)
from sklearn_wauc.metrics import robust_auc_score
from sklearn_wauc.neural import (
    NeuralAdversarialAUC,
    NeuralPartialAUC,
    NeuralUmAUC,
    NeuralWSAUC,
    PairwiseAUCLoss,
    attacked_auc_score,
)
from sklearn_wauc.neural._attack import Threat, ascend
from sklearn_wauc.persistence import save_model

pytestmark = pytest.mark.filterwarnings("ignore:The validation AUC had not settled")

CLASSES = [getattr(neural, name) for name in neural.__all__ if "Neural" in name]
X, TRUTH = make_gaussian_ranking(400, 4, auc=0.98, random_state=0)


def quick(cls, **params):
    extra = {"n_steps": 2} if cls is NeuralAdversarialAUC else {}
    return cls(**extra | {"max_iter": 4, "warm_up": 1, "random_state": 0} | params)


def true_auc(model, rows=X, truth=TRUTH):
    return roc_auc_score(truth, model.decision_function(rows))


def linear(shape, n_outputs):
    return nn.Linear(shape[0], n_outputs)


def expected_failures(estimator):
    names = (
        f"check_sample_weight_equivalence_on_{x}_data" for x in ("dense", "sparse")
    )
    return dict.fromkeys(names, "Batches follow the order of the rows.")


@on_noise
@parametrize_with_checks(
    [quick(cls) for cls in CLASSES], expected_failed_checks=expected_failures
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cls", CLASSES)
def test_every_parameter_is_documented_and_checked(cls):
    for name in cls().get_params():
        assert f"\n{name} : " in cls.__doc__
        with pytest.raises(ValueError, match=f"'{name}' parameter .* must be"):
            cls(**{name: object()}).fit(X, TRUTH)


@on_noise
@pytest.mark.parametrize("cls", CLASSES)
def test_seed_decides_and_nothing_else_is_touched(cls):
    module = nn.Sequential(
        nn.LazyLinear(8), nn.Dropout(), nn.BatchNorm1d(8), nn.Linear(8, 1)
    )
    model, last = quick(cls, module=module), module[-1].weight.clone()

    def states():
        numpy = np.random.get_state()[1].tolist()  # noqa: NPY002
        return torch.get_rng_state().tolist(), numpy, random.getstate()

    before = states()
    scores = model.fit(X, TRUTH).decision_function(X)
    assert states() == before
    assert torch.equal(module[-1].weight, last)
    torch.rand(1)
    for other in clone(model).fit(X, TRUTH), pickle.loads(pickle.dumps(model)):
        assert_array_equal(other.decision_function(X), scores)
    other = clone(model).set_params(random_state=1).fit(X, TRUTH)
    assert not np.allclose(other.decision_function(X), scores)


@pytest.mark.parametrize("cls", CLASSES)
@pytest.mark.parametrize(
    "params",
    [{"optimizer": "pesg"}, {"optimizer": "pesg_adagrad"}, {"compositional": True}],
)
def test_every_way_of_training_learns(cls, params):
    model = quick(cls, **params).fit(X, TRUTH)
    assert true_auc(model) > 0.95
    assert [len(values) for values in model.history_.values()] == [4, 4]
    scores = model.decision_function(X)
    assert scores[TRUTH > 0].mean() == pytest.approx(-scores[TRUTH < 0].mean())


@pytest.mark.parametrize("weighting", ["hard", "poly", "exp"])
@pytest.mark.parametrize("form", ["pairwise", "min_max"])
def test_partial_training_does_not_collapse(weighting, form):
    rows, y = make_circles(400, noise=0.15, factor=0.4, random_state=0)
    box = {"max_fpr": 0.3, "min_tpr": 0.5, "max_iter": 8, "early_stopping": False}
    model = quick(NeuralPartialAUC, weighting=weighting, form=form, **box)
    assert model.fit(rows, 2 * y - 1).score(rows, 2 * y - 1) > 0.9


@pytest.mark.parametrize("cls", CLASSES)
def test_unscaled_columns_give_the_same_ranking(cls):
    rows = X * [1e-6, 1, 1e3, 1e9] + [0, 1e9, -1e5, 0]
    params = {"epsilon": 0} if cls is NeuralAdversarialAUC else {}
    assert_allclose(
        quick(cls, **params).fit(rows, TRUTH).decision_function(rows),
        quick(cls, **params).fit(X, TRUTH).decision_function(X),
        atol=0.02,
    )


def test_a_reversed_model_is_never_silent():
    module = nn.Linear(4, 1)
    nn.init.constant_(module.weight, -1)
    model = quick(NeuralPartialAUC, module=module, scale=False)
    with pytest.warns(UserWarning, match="no better than chance.*scale=True"):
        model.fit(X * 1e4, TRUTH)


@pytest.mark.parametrize("cls", CLASSES)
def test_divergence_names_the_learning_rate_and_keeps_the_model(cls):
    model = quick(cls).fit(X, TRUTH)
    scores = model.decision_function(X)
    with pytest.raises(ValueError, match=r"diverged with learning_rate=1e\+06"):
        model.set_params(learning_rate=1e6).fit(X, TRUTH)
    assert_array_equal(model.decision_function(X), scores)


def test_images_as_bytes_floats_or_tensors():
    rng, y = np.random.default_rng(0), np.resize([-1, 1], 1100)
    images = rng.integers(0, 200, (1100, 1, 32, 32), dtype=np.uint8)
    images[y > 0, :, :8] += 30
    sizes = []

    def network(shape, n_outputs):
        net = nn.Sequential(
            nn.Conv2d(1, 2, 8, 8), nn.Flatten(), nn.Linear(32, n_outputs)
        )
        net.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
        return net

    model = quick(NeuralWSAUC, module=network, learning_rate=0.01).fit(images, y)
    assert model.score(images, y) > 0.95
    assert max(sizes) <= 512
    floats = torch.tensor(images).float()
    expected = clone(model).fit(floats, y).decision_function(floats)
    assert_allclose(model.decision_function(images), expected, atol=1e-4)
    with pytest.raises(ValueError, match="had \\(1, 32, 32\\) in fitting"):
        model.decision_function(images.transpose(0, 2, 3, 1))
    with pytest.raises(ValueError, match="cannot take rows of shape \\(1024,\\)"):
        model.fit(images.reshape(1100, -1), y)
    with pytest.raises(ValueError, match="device='gpu'"):
        model.set_params(device="gpu").fit(images, y)


def test_sparse_rows_and_zero_weights():
    rows, kept = X.clip(0), np.arange(400) % 5 > 0
    expected = quick(NeuralWSAUC).fit(rows, TRUTH).decision_function(rows)
    found = quick(NeuralWSAUC).fit(sparse.csr_array(rows), TRUTH)
    assert_allclose(
        found.decision_function(sparse.csr_array(rows)), expected, atol=1e-4
    )
    weighted = quick(NeuralWSAUC).fit(X, np.where(kept, TRUTH, -TRUTH), kept)
    expected = quick(NeuralWSAUC).fit(X[kept], TRUTH[kept]).decision_function(X)
    assert_allclose(weighted.decision_function(X), expected, atol=1e-4)


def test_shares_are_estimated():
    rows, truth = make_gaussian_ranking(3000, 4, auc=0.999, random_state=0)
    model = quick(NeuralWSAUC, validation_fraction=0.4)
    model.fit(rows, flip_labels(truth, rate=0.25, random_state=0))
    assert_allclose([model.trim_positive_, model.trim_negative_], 0.25, atol=0.06)
    model.fit(rows, hide_labels(truth, keep=(0.5, 0), random_state=0))
    assert (model.trim_positive_, model.unlabeled_prior_) == pytest.approx(
        (0, 1 / 3), abs=0.06
    )


def test_bags_and_named_sets():
    rows, y, _ = make_bags(X, TRUTH, n_bags=120, bag_size=5, random_state=0)
    model = quick(NeuralWSAUC).fit(rows, y)
    assert true_auc(model) > 0.93
    assert model.bag_decision_function(rows, y).shape == (120,)
    rows, ids, _ = make_sets(X, TRUTH, priors=[0.2, 0.5, 0.8], random_state=0)
    names = np.array(list("zyx"))[np.unique(ids, return_inverse=True)[1]]
    model = quick(NeuralUmAUC, order=list("zyx")).fit(rows, names)
    assert true_auc(model) > 0.93
    assert model.module_(torch.zeros(1, 4)).shape == (1, 2)


def test_early_stopping_keeps_the_best_epoch(capsys):
    y = flip_labels(TRUTH, rate=0.3, random_state=0)
    model = quick(NeuralWSAUC, max_iter=50, n_iter_no_change=3, verbose=1).fit(X, y)
    best = model.best_epoch_
    assert model.history_["validation_auc"][best - 1] == max(
        model.history_["validation_auc"]
    )
    assert model.n_iter_ < 50
    assert "epoch 2: loss" in capsys.readouterr().out
    short = clone(model).set_params(max_iter=best).fit(X, y)
    assert_array_equal(short.decision_function(X), model.decision_function(X))


@pytest.mark.parametrize("n_steps", [1, 20])
@pytest.mark.parametrize("prior", [None, 0.3])
def test_attack_on_a_linear_network_finds_the_exact_worst_case(n_steps, prior):
    y = TRUTH if prior is None else hide_labels(TRUTH, keep=(0.6, 0), random_state=0)
    model, twin = quick(NeuralWSAUC, module=linear).fit(X, y), SAMULT().fit(X, y)
    twin.coef_ = np.diff(model.decision_function(np.tri(5, 4, -1)))[None]
    options = {"epsilon": 0.2, "unlabeled_prior": prior}
    assert attacked_auc_score(model, X, y, n_steps=n_steps, **options) == pytest.approx(
        robust_auc_score(twin, X, y, **options), abs=0.003
    )


def test_attack_respects_bounds_concavity_and_stationarity():
    start, calls = torch.tensor([[0.0, 0.95]]), []

    def gain(x):
        calls.append(x)
        return x.sum(dim=1)

    threat = Threat(0.1, 25, (0, 1))
    assert_allclose(ascend(gain, start, threat, 0, 0)[0], [[0.1, 1]], atol=1e-6)
    assert_allclose(ascend(gain, start, threat, 25, 0)[0] - start, 0.02, atol=0.011)
    calls.clear()
    moved, gaps = ascend(gain, start, threat, 0, 0.15)
    assert_allclose(moved - start, 0.03, atol=1e-6)
    assert (len(calls), gaps.item()) == (4, pytest.approx(0.18))
    with pytest.raises(ValueError, match="outside bounds"):
        ascend(gain, start + 1, threat, 0, 0)


@pytest.mark.parametrize("prior", [None, 0.2])
def test_adversarial_training_drops_a_fragile_column(prior):
    rows = np.c_[X, 0.1 * TRUTH]
    y = TRUTH if prior is None else hide_labels(TRUTH, keep=(0.75, 0), random_state=0)
    params = {"max_iter": 10, "early_stopping": False, "learning_rate": 0.003}
    robust = quick(NeuralAdversarialAUC, epsilon=0.2, unlabeled_prior=prior, **params)
    plain = quick(NeuralWSAUC, **params).fit(rows, y)
    assert attacked_auc_score(plain, rows, TRUTH, epsilon=0.2) < 0.3
    assert attacked_auc_score(robust.fit(rows, y), rows, TRUTH, epsilon=0.2) > 0.85


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("cls", CLASSES)
def test_cuda_agrees_with_the_cpu(cls):
    found, expected = (
        quick(cls, device=device, early_stopping=False)
        .fit(X, TRUTH)
        .decision_function(X)
        for device in ("cuda", "cpu")
    )
    assert np.corrcoef(found, expected)[0, 1] > 0.999


def test_saving_a_network_says_to_use_pickle(tmp_path):
    with pytest.raises(ValueError, match="For a network.*pickle"):
        save_model(quick(NeuralWSAUC).fit(X, TRUTH), tmp_path / "model")


def test_an_estimated_share_is_trimmed_in_part_and_a_given_one_in_full(monkeypatch):
    seen, trimmed = [], PairwiseAUCLoss._trimmed

    def watched(loss, *arguments):
        seen.append((loss.trim_positive, loss.trim_negative))
        return trimmed(loss, *arguments)

    monkeypatch.setattr(PairwiseAUCLoss, "_trimmed", watched)
    X, truth = make_gaussian_ranking(3000, 4, auc=0.999, random_state=0)
    model = NeuralWSAUC(trim_negative=0.2, max_iter=4, early_stopping=False)
    model.set_params(random_state=0).fit(
        X, flip_labels(truth, rate=0.2, random_state=0)
    )
    assert model.trim_positive_ > 0.1
    assert seen[-1] == pytest.approx((0.75 * model.trim_positive_, 0.2))
