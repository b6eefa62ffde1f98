"""With no option set, a figure is right or the input is refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracles import kinds_found
from sklearn import datasets as toys
from sklearn.metrics import roc_auc_score

import sklearn_wauc as wauc
from sklearn_wauc import (
    WSAUC,
    AutoAUC,
    AutoBagAUC,
    CalibratedRanker,
    OneVsRestAUC,
    datasets,
    metrics,
)
from sklearn_wauc.model_selection import cross_val_decision, evaluate_fit
from sklearn_wauc.preprocessing import TableEncoder
from sklearn_wauc.review import plan_review

TREES, LINE = {"members": ["linear", "forest"]}, {"members": ["linear"]}


def patients(n, k, seed=0):
    rng, who = np.random.default_rng(seed), np.arange(n).repeat(k)
    risk = rng.normal(size=n)
    X = pd.DataFrame(
        {
            "patient_id": [f"P{i}" for i in who],
            "age": rng.integers(20, 90, n)[who],
            "height": rng.integers(150, 200, n)[who],
            "marker": 0.8 * risk[who] + rng.normal(size=n * k),
            "pulse": rng.normal(size=n * k),
        }
    )
    return X, np.where(risk + rng.normal(size=n) > 0.3, 1, -1)[who], who


@pytest.mark.parametrize(
    ("n", "k", "name"),
    [(12, 50, "patient_id"), (300, 3, "patient_id"), (30, 20, "Kunde"), (150, 6, None)],
)
def test_one_customers_rows_stay_in_one_fold(n, k, name):
    X, y, who = patients(n, k)
    X = X.rename(columns={"patient_id": name}) if name else X.drop(columns="patient_id")
    model = AutoAUC(**TREES).fit(X, y)
    assert kinds_found(model) == ["groups"]
    given = AutoAUC(**TREES).fit(X, y, groups=who).held_out_auc_
    assert model.held_out_auc_ == pytest.approx(given, abs=0.04)
    assert model.fit(X, y, groups=False).held_out_auc_ > given + 0.05


@pytest.mark.parametrize("copy", ["Re: {}", "<p>{}</p> Copyright 2020", "{}"])
def test_texts_that_nearly_repeat_stay_in_one_fold(copy):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice([*"abcdefghiklmnoprstu"], 6)) for _ in range(900)]
    texts = [" ".join(rng.choice(words, 15)) for _ in range(150)]
    X = pd.DataFrame({"text": [*texts, *map(copy.format, texts)], "x": rng.random(300)})
    model = AutoAUC().fit(X, np.tile(rng.choice([-1, 1], 150), 2))
    assert kinds_found(model) == ["near copies"]
    assert model.held_out_auc_ < 0.65


def test_rows_that_differ_by_a_little_noise_stay_in_one_fold():
    rng, who = np.random.default_rng(0), np.arange(60).repeat(12)
    X = rng.normal(size=(60, 6))[who] + 0.05 * rng.normal(size=(720, 6))
    model = AutoAUC(**TREES).fit(X, rng.choice([-1, 1], 60)[who])
    assert kinds_found(model) == ["near copies"]
    assert model.held_out_interval_[0] < 0.5


def waves(seed, n=1500):
    rng = np.random.default_rng(seed)
    day, x = rng.integers(0, 720, n), rng.normal(size=n)
    y = 0.7 * x + rng.normal(0, 1.8, 24)[day // 30] + rng.logistic(size=n) > 1
    return pd.DataFrame(
        {"filed": np.datetime64("2023-01-01") + day.astype("m8[D]"), "x": x}
    ), y


def test_the_figure_is_a_forecast_along_a_date_that_drifts():
    X, y = waves(0)
    model, shuffled = AutoAUC(**TREES).fit(X, y), AutoAUC(**TREES).fit(X, y, time=False)
    assert [(f["kind"], f["column"]) for f in model.findings_] == [("drift", "filed")]
    assert model.held_out_auc_ < shuffled.held_out_auc_ - 0.1
    assert_allclose(model.decision_function(X), shuffled.decision_function(X))
    assert evaluate_fit(model, X, y).auc.estimate == pytest.approx(model.held_out_auc_)


@pytest.mark.parametrize("name", ["born", "d"])
def test_a_birth_date_changes_nothing(name):
    rng = np.random.default_rng(0)
    days = rng.integers(0, 22_000, 1000)
    X = pd.DataFrame(
        {
            name: np.datetime64("1940-01-01") + days.astype("m8[D]"),
            "x": rng.random(1000),
        }
    )
    model = AutoAUC(**LINE).fit(X, days / 4000 + rng.logistic(size=1000) < 2)
    assert not model.findings_
    assert model.periods_ is None


CLAIMS, TRUTH = datasets.make_claims(800, as_frame=True, random_state=0)
DRAWS = np.random.default_rng(0).random(800)
LEAKS = {
    "amount": np.where(TRUTH > 0, 100 * DRAWS, 0),
    "gaps": np.where((TRUTH > 0) & (DRAWS < 0.9), DRAWS, np.nan),
    "words": np.array([*"abcd"])[2 * (TRUTH > 0) + (DRAWS < 0.5)],
    "noisy copy": (TRUTH > 0) + 0.5 * DRAWS,
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_copy_of_the_labels_is_left_out_unless_it_is_named(leak):
    X = CLAIMS.assign(later=LEAKS[leak])
    model = AutoAUC(**LINE).fit(X, TRUTH)
    assert [(f["kind"], f["column"]) for f in model.findings_] == [("leak", "later")]
    clean = AutoAUC(**LINE).fit(CLAIMS, TRUTH)
    assert_allclose(model.decision_function(CLAIMS), clean.decision_function(CLAIMS))
    named = {"categories" if leak == "words" else "numbers": ["later"]}
    assert not AutoAUC(encoder=TableEncoder(**named), **LINE).fit(X, TRUTH).findings_


def test_two_leaks_do_not_shield_each_other_and_bags_have_leaks_too():
    model = AutoAUC(**LINE).fit(CLAIMS.assign(**LEAKS), TRUTH)
    assert {f["column"] for f in model.findings_} == {*LEAKS}
    bags = np.arange(800) // 4
    is_high = np.bincount(bags, TRUTH > 0)[bags] > 0
    X = CLAIMS.assign(closed=np.where(is_high & (np.arange(800) % 4 == 3), 1, np.nan))
    model = AutoBagAUC(**LINE).fit(X, wauc.encode_bags(is_high, bags), time=False)
    assert [f["column"] for f in model.findings_] == ["closed"]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_easy_problems_lose_nothing(name):
    X, y = getattr(toys, f"load_{name}")(return_X_y=True, as_frame=True)
    for k in np.unique(y):
        assert not AutoAUC(**LINE).fit(X, y == k).findings_


@pytest.mark.parametrize("is_given", [True, False])
@pytest.mark.parametrize("delay", ["sudden", "gradual"])
def test_rows_whose_outcomes_are_not_in_are_open(is_given, delay):
    rng = np.random.default_rng(0)
    x, day = rng.normal(size=4000), rng.integers(0, 600, 4000)
    truth = x - 3 + rng.logistic(size=4000) > 0
    waits = 90 if delay == "sudden" else rng.uniform(30, 150, 4000)
    is_in = day + np.where(truth & (rng.random(4000) < 0.6), 0, waits) < 600
    X = pd.DataFrame({"x": x, "day": np.datetime64("2023-01-01") + day.astype("m8[D]")})
    y, marks = is_in * (2 * truth - 1), {"time": X["day"]} if is_given else {}
    model = AutoAUC(members=["linear", "additive"]).fit(X, y, **marks)
    assert "open rows" in kinds_found(model)
    new = X.assign(day=np.datetime64("2024-09-02", "s"))
    assert model.probability(new).sum() == pytest.approx(truth.sum(), rel=1 / 3)
    chances = CalibratedRanker(model).fit(X, y, **marks).predict_proba(new)[:, 1]
    assert chances.sum() == pytest.approx(truth.sum(), rel=1 / 3)


def test_intervals_over_groups_cover_and_agree_with_a_bootstrap_of_groups():
    covered, who = [], np.arange(40).repeat(10)
    for seed in range(300):
        rng = np.random.default_rng(seed)
        y = np.resize([1, -1, -1], 40)[who]
        a, b = (y / 2 + rng.normal(size=40)[who] for _ in range(2))
        found = metrics.auc_interval(y, a, groups=who)
        is_tie = metrics.compare_auc(y, a, b, groups=who).p_value > 0.05
        covered.append([found.low < 0.760 < found.high, is_tie])
    assert (np.mean(covered, axis=0) > 0.92).all()
    draws = (
        np.concatenate([np.flatnonzero(who == g) for g in rng.integers(40, size=40)])
        for _ in range(300)
    )
    spread = np.std([roc_auc_score(y[rows], a[rows]) for rows in draws])
    _, low, high = metrics.auc_interval(y, a, groups=who, method="delong")
    assert (high - low) / 4.3 == pytest.approx(spread, rel=0.2)


def test_copies_do_not_narrow_the_interval():
    X, y = datasets.make_gaussian_ranking(150, random_state=0)
    once, often = (AutoAUC(**LINE).fit(X.repeat(k, 0), y.repeat(k)) for k in (1, 9))
    assert np.ptp(often.held_out_interval_) > 0.9 * np.ptp(once.held_out_interval_)


def test_weights_that_undo_sampling_give_the_populations_probabilities():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(6000, 3))
    y = np.where(2 * X[:, 0] - 3.5 + rng.logistic(size=6000) > 0, 1, -1)
    kept, found = (y > 0) | (rng.random(6000) < 0.2), []
    for high, low in (1, 5), (1, 5.0001), (0.2, 1), (0.002, 0.01):
        weights = np.where(y > 0, high, low)[kept]
        model = CalibratedRanker(AutoAUC(**LINE)).fit(X[kept], y[kept], weights)
        found.append(model.predict_proba(X)[:, 1])
        for chances in found[-1], model.estimator_.probability(X):
            assert chances.mean() == pytest.approx(np.mean(y > 0), abs=0.01)
    assert_allclose(found[0], found[1], atol=0.005)


@pytest.mark.parametrize("cls", [WSAUC, wauc.SAMULT, wauc.SAMULTCV, wauc.PNUAUC])
def test_a_model_is_continuous_in_its_weights(cls):
    X, y = datasets.make_gaussian_ranking(100, random_state=0)
    weights = np.random.default_rng(0).integers(1, 6, 100)
    whole, near = (cls().fit(X, y, weights + step).coef_ for step in (0, -1e-7))
    assert_allclose(whole, near, atol=1e-4)


@pytest.mark.parametrize("thinned", ["by weights", "by max_samples"])
def test_a_row_counter_is_seen_in_a_thinned_table(thinned):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"Line": np.arange(500), "z": rng.normal(size=500)})
    weights = 1 * (rng.random(500) < 0.5) if thinned == "by weights" else None
    model = AutoAUC(max_samples=500 if weights is not None else 200, **LINE)
    model.fit(X, np.repeat([1, -1], [120, 380]), weights)
    assert model.encoder_.kinds_["Line"] == "identifier"


@pytest.mark.parametrize("keep", [(0.3, 0), (0.1, 0.1), (0, 0.3)])
def test_the_priors_interval_covers_even_if_half_the_positives_look_negative(keep):
    covered = []
    for seed in range(400):
        rng = np.random.default_rng(seed + 1000)
        truth = np.where(rng.random(3000) < 0.2, 1, -1)
        scores = rng.normal(size=3000) + 3 * (truth > 0) * (rng.random(3000) < 0.5)
        y = datasets.hide_labels(truth, keep=keep, random_state=seed)
        _, low, high = metrics.prior_interval(y, scores)
        covered.append(low <= np.mean(truth[y == 0] > 0) <= high)
    assert np.mean(covered) >= 0.92
    assert (low == 0, high == 1) == (not keep[1], not keep[0])


def test_probabilities_keep_to_the_one_prior_or_take_zero_and_one_as_classes():
    X, truth = datasets.make_gaussian_ranking(
        3000, auc=0.9, positive_share=0.2, random_state=0
    )
    y = datasets.hide_labels(truth, keep=(0.4, 0), random_state=0)
    model = AutoAUC(**LINE).fit(X, y)
    rate = y.mean() + (1 - y.mean()) * model.unlabeled_prior_
    assert model.probability(X, unlabeled_prior="auto").mean() == pytest.approx(
        rate, abs=0.02
    )
    with pytest.warns(UserWarning, match="taken as negatives"):
        chances = model.fit(X, 1 * (truth > 0)).probability(X)
    assert chances.mean() == pytest.approx(np.mean(truth > 0), abs=0.01)


@pytest.mark.filterwarnings("ignore::sklearn_wauc.LabelConventionWarning")
def test_probabilities_that_the_labels_cannot_support_are_refused():
    X, truth = datasets.make_gaussian_ranking(3000, auc=0.9, random_state=0)
    swapped = np.where(np.arange(3000) % 5, -1, truth > 0)
    with pytest.raises(ValueError, match="sklearn.semi_supervised"):
        CalibratedRanker(WSAUC()).fit(X, swapped)
    y, flagged = datasets.label_by_rule(
        X, truth, keep_flagged=(0.8, 0), keep_unflagged=(0.05, 0), random_state=0
    )
    model = AutoAUC(**LINE).fit(X, y, flagged=flagged)
    assert model.unlabeled_prior_interval_ == (0, 1)
    with pytest.raises(ValueError, match="a rule found the positives.*random rows"):
        model.probability(X)
    assert 0.3 < model.probability(X, unlabeled_prior=0.3).mean() < 0.6
    budget = CalibratedRanker(WSAUC(), rule="budget", target=0.1).fit(
        X, y, flagged=flagged
    )
    assert np.mean(budget.predict(X) > 0) == pytest.approx(0.1, abs=0.02)
    with pytest.raises(ValueError, match="cannot support"):
        budget.predict_proba(X)


FRAME, CODES = pd.DataFrame(np.eye(4).repeat(10, 0)), pd.Series([1, -1] * 20)
TURNED = CODES[::-1]


@pytest.mark.parametrize(
    "call",
    [
        lambda: AutoAUC().fit(FRAME, TURNED),
        lambda: WSAUC().fit(FRAME.to_numpy(), CODES, sample_weight=TURNED.abs()),
        lambda: wauc.SOLA().partial_fit(FRAME, TURNED),
        lambda: WSAUC().fit(FRAME, CODES).score(FRAME, TURNED),
        lambda: metrics.make_auc_scorer()(WSAUC().fit(FRAME, CODES), FRAME, TURNED),
        lambda: TableEncoder().fit(FRAME, TURNED),
        lambda: metrics.weak_auc_score(CODES, TURNED),
        lambda: metrics.compare_auc(CODES, CODES, TURNED),
        lambda: metrics.bag_scores(CODES, TURNED),
        lambda: cross_val_decision(WSAUC(), FRAME, TURNED),
        lambda: wauc.encode_bags(CODES, TURNED),
        lambda: plan_review(CODES, 0 * TURNED, 5),
    ],
)
def test_one_index_in_two_orders_is_refused(call):
    with pytest.raises(ValueError, match="same index in different orders"):
        call()


def test_snorkels_coding_is_refused_though_the_rules_seldom_abstain():
    rng = np.random.default_rng(0)
    X, y = datasets.make_gaussian_ranking(800, 3, random_state=0)
    votes = pd.DataFrame(
        {
            k: (rng.random(800) < 0.8) * np.where(rng.random(800) < 0.76, y, -y)
            for k in "vwxyz"
        }
    )
    X, snorkel = pd.DataFrame(X, columns=[*"abc"]), votes.replace({-1: 0, 0: -1})
    model = AutoAUC(rules=list(votes), **LINE)
    with pytest.raises(ValueError, match="Snorkel"):
        model.fit(X.join(snorkel))
    assert model.fit(X.join(snorkel.replace({-1: 0, 0: -1}))).score(X, y) > 0.7


def test_classes_that_are_gaps_or_ids_are_refused():
    rng = np.random.default_rng(0)
    kinds = rng.integers(0, 3, 600)
    X, model = (
        rng.normal(size=(600, 3)) + 2 * np.eye(3)[kinds],
        OneVsRestAUC(AutoAUC(**LINE)),
    )
    with pytest.raises(ValueError, match="class -1 looks like a mixture"):
        model.fit(X, np.where(rng.random(600) < 0.2, kinds, -1))
    assert model.fit(X, kinds - 1).held_out_auc_ > 0.9
    with pytest.raises(ValueError, match="600 have just one row"):
        model.fit(X, np.arange(600))


def test_sola_takes_plain_short_steps_only_where_labels_come_in_runs():
    X, y = datasets.make_gaussian_ranking(3000, random_state=0)
    in_runs = np.argsort(y + 2.0 * (np.arange(3000) // 50) * 2, kind="stable")
    shuffled, drifting = (
        wauc.SOLA().fit(X[k], y[k])._feed_.learner for k in (slice(None), in_runs)
    )
    assert drifting.block_length() < shuffled.block_length() / 3


def test_an_honest_grade_or_test_is_no_leak():
    rng = np.random.default_rng(0)
    grade = np.round(rng.normal(2, 0.8, 800) + 2 * (TRUTH > 0)).clip(1, 5)
    for column in grade, np.where((TRUTH > 0) ^ (DRAWS < 0.09), "pos", "neg"):
        assert not AutoAUC(**LINE).fit(CLAIMS.assign(test=column), TRUTH).findings_


def test_an_unmarked_review_supports_no_probabilities_and_flatters_less():
    X, truth = datasets.make_gaussian_ranking(
        2000, auc=0.75, positive_share=0.25, random_state=0
    )
    y = datasets.hide_labels(truth, keep=(0.3, 0), random_state=0)
    top = np.argsort(-np.where(y, -np.inf, WSAUC().fit(X, y).decision_function(X)))[
        :200
    ]
    y[top] = truth[top]
    model = AutoAUC(**LINE).fit(X, y)
    assert model.held_out_auc_ < roc_auc_score(y > 0, model.held_out_scores_) - 0.03
    assert model.held_out_interval_[0] < 0.75 < model.held_out_interval_[1]
    with pytest.raises(ValueError, match="unmarked review"):
        model.probability(X)


def test_a_review_of_early_rows_does_not_make_the_later_ones_open():
    rng = np.random.default_rng(0)
    days, risk = rng.integers(1000, size=3000), rng.normal(size=3000)
    odds = 0.3 * risk - days / 300
    truth = odds + rng.logistic(size=3000) > -0.8
    X = pd.DataFrame(
        {"risk": risk, "day": np.datetime64("2020") + days.astype("m8[D]")}
    )
    y = 1 * (truth & (rng.random(3000) < 0.3))
    top = np.argsort(99 * y - odds)[:600]
    y[top] = np.where(truth[top], 1, -1)
    model = AutoAUC(members=["linear"]).fit(X, y)
    kinds = [found["kind"] for found in model.findings_]
    assert "picked negatives" in kinds
    assert "open rows" not in kinds
    assert model.score(X, truth) > 0.7
