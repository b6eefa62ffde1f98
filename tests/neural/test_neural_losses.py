from copy import deepcopy

import numpy as np
import pytest
import torch
from marks import on_noise
from numpy.testing import assert_allclose

from sklearn_wauc._core.data import RowSet, semi_supervised_terms
from sklearn_wauc._core.linear.partial import SQUASH, weighted_risk
from sklearn_wauc._core.losses import LOSSES, risk_of_scores
from sklearn_wauc._core.weak import ordered_terms
from sklearn_wauc.neural import (
    PESG,
    AUCMarginLoss,
    PairwiseAUCLoss,
    PartialAUCLoss,
    PartialAUCSaddleLoss,
    SaddleAUCLoss,
    SetBatchSampler,
    UmAUCLoss,
)

PAIR_LOSSES = {
    "square": lambda z: (1 - z) ** 2,
    "exponential": lambda z: torch.exp(-z),
    "unhinged": lambda z: 1 - z,
    "hinge": lambda z: (1 - z).relu(),
    "squared_hinge": lambda z: (1 - z).relu() ** 2,
    "ramp": lambda z: ((1 - z) / 2).clamp(0, 1),
    "barrier_hinge": lambda z: torch.stack(
        [50 - 200 * (50 + z), 200 * (z - 50), 50 - z]
    ).amax(0),
    "logistic": lambda z: torch.log1p(torch.exp(-z)),
    "sigmoid": lambda z: torch.sigmoid(-z),
}
WEIGHTINGS = "hard", "poly", "exp"


def batch(seed, codes=(-1, 0, 1), n=30):
    rng = np.random.default_rng(seed)
    y = np.resize(codes, n)
    return rng.normal(size=n) + y / 2, y, rng.uniform(0.2, 2, n)


def evaluated(loss, scores, *rest):
    scores = torch.tensor(scores, requires_grad=True)
    value = loss(scores, *rest)
    value.backward()
    return value.item(), scores.grad.numpy()


def assert_same(first, second, atol=1e-7):
    for found, expected in zip(first, second, strict=True):
        assert_allclose(found, expected, atol=atol)


def sets_of(y, weights):
    return [RowSet(np.flatnonzero(y == k), weights[y == k]) for k in np.unique(y)]


def pairs(name, higher, lower):
    return PAIR_LOSSES[name](higher[:, None] - lower).mean()


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("codes", [(-1, 1), (0, 1), (-1, 0), (-1, 0, 1)])
def test_pairwise_loss_equals_the_core(name, codes):
    scores, y, weights = batch(0, codes)
    terms = semi_supervised_terms(len(codes), 0.7)
    assert_same(
        evaluated(PairwiseAUCLoss(name, supervised_weight=0.7), scores, y, weights),
        risk_of_scores(scores, sets_of(y, weights), terms, LOSSES[name]),
    )


@pytest.mark.parametrize("name", LOSSES)
def test_trimmed_loss_equals_explicit_pairs(name):
    def slow(scores, y):
        N, U, P = (scores[y == code].sort().values for code in (-1, 0, 1))
        mixed = pairs(name, P[2:], U[:6]) + pairs(name, U[6:], N[:7])
        return 0.9 * pairs(name, P[2:], N[:7]) + 0.1 * mixed

    scores, y, _ = batch(1)
    loss = PairwiseAUCLoss(
        name, trim_positive=0.2, trim_negative=0.3, unlabeled_prior=0.4
    )
    assert_same(evaluated(loss, scores, torch.tensor(y)), evaluated(slow, scores, y))


@pytest.mark.parametrize("codes", [(-1, 1), (0, 1), (-1, 0, 1)])
def test_saddle_equals_the_pairwise_square_loss(codes):
    loss = SaddleAUCLoss().double()
    found = evaluated(loss, *batch(2, codes))
    assert_same(found, evaluated(PairwiseAUCLoss(), *batch(2, codes)))
    assert loss.primal == pytest.approx(found[0])
    assert_is_a_saddle(loss, batch(2, codes), found[0])


def assert_is_a_saddle(loss, rows, value):
    assert max(scalars.grad.abs().max() for scalars in loss.parameters()) < 1e-9
    for scalars, sign in (loss.minimized, 1), (loss.maximized, -1):
        scalars.data += 0.1
        assert sign * evaluated(loss, *rows)[0] > sign * value
        scalars.data -= 0.1


@pytest.mark.parametrize("margin", [0.1, 3.0])
def test_margin_loss_at_its_saddle(margin):
    def slow(s, y):
        P, N = s[y > 0], s[y < 0]
        spread = P.var(correction=0) + N.var(correction=0)
        return spread + (margin - P.mean() + N.mean()).relu() ** 2

    rows = batch(3, (-1, 1))[:2]
    loss = AUCMarginLoss(margin=margin, follow=1).double()
    assert_same(evaluated(loss, *rows), evaluated(slow, *rows))


def test_um_loss_with_one_head_and_with_many():
    scores, y, weights = batch(4, range(5))
    sets = sets_of(y, weights)
    core = risk_of_scores(scores, sets, ordered_terms(sets, "cuts"), LOSSES["square"])
    assert_same(evaluated(UmAUCLoss(5).double(), scores, y, weights), core)

    def slow(s, y):
        return sum(pairs("square", s[y > k, k], s[y <= k, k]) for k in range(4)) / 4

    heads = np.random.default_rng(0).normal(size=(30, 4))
    assert_same(evaluated(UmAUCLoss(5).double(), heads, y), evaluated(slow, heads, y))


@pytest.mark.parametrize("weighting", ["poly", "exp"])
@pytest.mark.parametrize("min_tpr", [0, 0.5])
def test_weighted_partial_loss_equals_the_core(weighting, min_tpr):
    scores, y, weights = batch(5, (-1, 1))
    loss = PartialAUCLoss(
        weighting=weighting, sharpness=5, min_tpr=min_tpr, standardize=False
    )
    assert_same(
        evaluated(lambda s, *rest: loss(SQUASH * s, *rest), scores, y, weights),
        weighted_risk(weighting, 5, min_tpr > 0, *sets_of(y, weights))(scores),
    )


@pytest.mark.parametrize("weighting", ["poly", "exp"])
def test_weighted_partial_loss_cannot_be_lowered_by_saturating(weighting):
    scores, y, _ = batch(5, (-1, 1))
    loss = PartialAUCLoss(weighting=weighting, min_tpr=0.5)
    assert evaluated(loss, 100 * scores - 999, y)[0] == pytest.approx(
        evaluated(loss, scores, y)[0]
    )


def test_hard_partial_loss_equals_explicit_pairs():
    def slow(s, y):
        s = (s - (s[y == 1].mean() + s[y == 0].mean()) / 2).sigmoid()
        P, U = (s[y == code].sort().values for code in (1, 0))
        # The negatives are U less the positives' share; take their top 30%.
        both = torch.cat([U, P])
        mass = np.r_[[1 / len(U)] * len(U), [-0.2 / len(P)] * len(P)] / 0.8
        kept, left = np.zeros(len(both)), 0.3
        for k in both.argsort(descending=True).tolist():
            kept[k] = min(mass[k], left)
            if (left := left - kept[k]) <= 0:
                break
        return (1 - P[:6, None] + both).square().mean(0) @ torch.tensor(kept / 0.3).to(
            s
        )

    rows = batch(6, (0, 1))[:2]
    loss = PartialAUCLoss(max_fpr=0.3, min_tpr=0.6, unlabeled_prior=0.2)
    assert_same(evaluated(loss, *rows), evaluated(slow, *rows))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_partial_min_max_equals_pairwise_at_the_saddle(weighting):
    options = {"weighting": weighting, "max_fpr": 0.4, "min_tpr": 0.3}
    loss = PartialAUCSaddleLoss(**options).double()
    found = evaluated(loss, *batch(7))
    assert_same(found, evaluated(PartialAUCLoss(**options), *batch(7)))
    assert (len(loss.minimized), len(loss.maximized)) == (10, 8)
    assert_is_a_saddle(loss, batch(7), found[0])


def every_loss():
    return [
        *(PairwiseAUCLoss(name, trim_positive=0.3) for name in LOSSES),
        *(PartialAUCLoss(weighting=name, min_tpr=0.5) for name in WEIGHTINGS),
        *(PartialAUCSaddleLoss(weighting=name, min_tpr=0.5) for name in WEIGHTINGS),
        SaddleAUCLoss(),
        AUCMarginLoss(follow=0.1),
        UmAUCLoss(2),
    ]


@on_noise
def test_one_row_one_class_and_saturated_scores():
    for loss in every_loss():
        for scores in [3], [1, 2]:
            value, slopes = evaluated(loss, np.float16(scores), [1] * len(scores))
            assert value == 0
            assert not slopes.any()
        saturated = np.float32([1e4, -1e4, 1e4, -1e4])
        value, slopes = evaluated(loss, saturated, [0, 0, 1, 1])
        assert np.isfinite([value, *slopes]).all(), loss


def test_wrong_labels_and_shapes():
    for loss in every_loss():
        with pytest.raises(ValueError, match=r"y holds \[2\]"):
            loss(torch.zeros(3), [0, 1, 2])
        with pytest.raises(ValueError, match="one output"):
            loss(torch.zeros(2, 2), [0, 1])


@pytest.mark.parametrize("adagrad", [False, True])
def test_pesg_follows_its_formulas(adagrad):
    point = torch.tensor([1.0, -2.0], requires_grad=True)
    optimizer = PESG([point], 0.1, pull=0.5, weight_decay=0.2, adagrad=adagrad, eps=0)
    x, rate, rng = np.array([1.0, -2.0]), 0.1, np.random.default_rng(0)
    for _ in range(2):
        start, slopes, visited = x, [], []
        for gradient in rng.normal(size=(3, 2)):
            slopes.append(gradient + 0.5 * (x - start) + 0.2 * x)
            dual = start - rate * sum(slopes) / np.linalg.norm(slopes, axis=0)
            visited.append(x := dual if adagrad else x - rate * slopes[-1])
            point.grad = torch.tensor(gradient).float()
            optimizer.step()
            assert_allclose(point.detach(), x, atol=1e-6)
        optimizer.new_stage(0.5)
        x, rate = np.mean(visited, axis=0), rate / 2


@pytest.mark.parametrize("adagrad", [False, True])
def test_pesg_solves_a_bounded_game_of_the_users_own(adagrad):
    x, u = (torch.zeros(1, requires_grad=True) for _ in range(2))
    groups = [{"params": [x]}, {"params": [u], "maximize": True, "bounds": (None, 0.5)}]
    optimizer = PESG(groups, 0.3, adagrad=adagrad)
    for step in range(1, 201):
        optimizer.zero_grad()
        optimizer.step(lambda: ((x - 3) ** 2 + 2 * u * x - u**2).backward())
        if not step % 40:
            optimizer.new_stage(1)
    assert (x.item(), u.item()) == pytest.approx((2.5, 0.5), abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_sampler_has_every_set_in_every_batch_and_every_row_in_an_epoch(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(list("abcd"), [1, 3, *rng.integers(5, 400, 2)]))
    sampler = SetBatchSampler(y, int(rng.integers(1, 64)), random_state=seed)
    loader = torch.utils.data.DataLoader(range(len(y)), batch_sampler=sampler)
    batches = [rows.tolist() for rows in loader]
    assert len(batches) == len(sampler)
    assert all(
        len(set(y[rows])) == 4 and len(set(rows)) == len(rows) for rows in batches
    )
    assert set(np.concatenate(batches)) == set(range(len(y)))
    assert list(sampler) != batches


@pytest.mark.parametrize(
    "loss",
    [PartialAUCLoss(), PartialAUCSaddleLoss(), PairwiseAUCLoss(trim_negative=0.3)],
)
def test_zeros_are_not_silently_negatives_but_false_is_one(loss):
    scores, y, _ = batch(0, codes=(-1, 1))
    with pytest.warns(UserWarning, match="labelled 0"):
        evaluated(deepcopy(loss), scores, y.clip(0))
    found, expected = (
        evaluated(deepcopy(loss), scores, labels) for labels in (y > 0, y)
    )
    assert_same(found, expected)
