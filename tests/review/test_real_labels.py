"""Labels from an old rule, and verdicts that were drawn at random."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import is_clearly_positive, kinds_found
from sklearn import config_context
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV

from sklearn_wauc import (
    SAMULT,
    WSAUC,
    AutoAUC,
    BoostedAUC,
    CalibratedRanker,
)
from sklearn_wauc.datasets import hide_labels, label_by_rule, make_gaussian_ranking
from sklearn_wauc.metrics import auc_interval, weak_auc_score
from sklearn_wauc.review import ReviewPlan, plan_review


def problem(seed, n=3000):
    """The rule looks at column 0, which says little, and misses columns 1 to 3."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 6))
    odds = X[:, :4] @ [0.4, 0.8, 0.8, 0.8] - 1.8
    flagged = X[:, 0] + 0.2 * rng.normal(size=n) > 0.85
    return X, np.where(rng.logistic(size=n) < odds, 1, -1), flagged


def found_by_the_rule(truth, flagged, seed):
    chances = np.where(flagged, 0.8, 0.05)
    return 1 * (truth > 0) * (np.random.default_rng(seed).random(len(truth)) < chances)


(X, TRUTH, FLAGGED), NEW = problem(0), problem(1)[:2]
INVESTIGATED, FOUND = TRUTH * FLAGGED, found_by_the_rule(TRUTH, FLAGGED, 2)
#: A claim about the mean is tested over these, so that no one draw's luck decides it.
PROBLEMS = [problem(seed) for seed in range(10, 15)]
BLEND = AutoAUC(members=["linear", "additive"])
MODELS = [WSAUC(), BLEND, BoostedAUC(n_estimators=150)]


def with_verdicts(X, truth, y):
    scores = WSAUC().fit(X, y).decision_function(X)
    plan = plan_review(scores, y, 300, goal="learn", random_state=0)
    y, chances = y.copy(), np.zeros(len(y))
    y[plan.rows], chances[plan.rows] = truth[plan.rows], plan.chances
    return y, chances


def true_auc(model, X, y, **marks):
    return clone(model).fit(X, y, **marks).score(*NEW)


@pytest.mark.parametrize("model", [*MODELS, CalibratedRanker(BLEND)])
def test_picked_positives_and_negatives_are_compared_with_each_other(model):
    gains = []
    for rows, truth, flagged in PROBLEMS:
        y = truth * flagged
        fitted = clone(model).fit(rows, y)
        assert kinds_found(fitted) == ["picked labels"]
        gains.append(fitted.score(*NEW) - true_auc(WSAUC(), rows, y > 0))
        expected = roc_auc_score(y[flagged], fitted.decision_function(rows)[flagged])
        assert fitted.score(rows, y) == pytest.approx(expected)
    assert is_clearly_positive(gains)


def test_an_estimator_that_cannot_allow_for_it_still_scores_the_labelled_rows():
    model = SAMULT().fit(X, INVESTIGATED)
    assert kinds_found(model) == ["picked labels"]
    assert model.score(X, INVESTIGATED) == model.score(X[FLAGGED], TRUTH[FLAGGED])


def test_the_hedge_ranks_unflagged_rows_lower_where_the_flagged_cannot_show_it():
    flagged = X[:, 1] > 0.8
    rows = np.c_[flagged, X[:, 2:]]  # among the flagged, the rule's column is constant
    model = clone(BLEND).fit(rows, TRUTH * flagged, flagged=flagged)
    scores = model.decision_function(rows)
    assert 0.3 < (scores[flagged].mean() - scores[~flagged].mean()) / scores.std() < 1.6
    assert "only with flagged ones" in model.held_out_basis_


@pytest.mark.parametrize("count", [3, 4])
def test_a_few_random_negatives_are_no_finding(count):
    said = 0
    for seed in range(40):
        y = hide_labels(TRUTH, keep=(0.2, 0), random_state=seed)
        y[np.random.default_rng(seed).choice(np.flatnonzero(TRUTH < 0), count)] = -1
        said += len(SAMULT().fit(X, y).findings_)
    assert said <= 1


@pytest.mark.parametrize("model", MODELS)
def test_flags_and_verdicts_both_undo_the_rule(model):
    gains = []
    for rows, truth, flagged in PROBLEMS:
        found = found_by_the_rule(truth, flagged, 0)
        y, chances = with_verdicts(rows, truth, found)
        plain, taught = (
            true_auc(model, rows, found),
            true_auc(model, rows, y, reviewed=chances),
        )
        by_flags = true_auc(model, rows, found, flagged=flagged)
        without_chances = true_auc(model, rows, y, reviewed=chances > 0)
        gains.append([by_flags - plain, taught - plain, taught - without_chances])
    assert is_clearly_positive(gains).all()


def test_the_figure_stops_flattering():
    excess = []
    for rows, truth, flagged in PROBLEMS:
        found = found_by_the_rule(truth, flagged, 0)
        y, chances = with_verdicts(rows, truth, found)
        models = [
            clone(BLEND).fit(rows, found),
            clone(BLEND).fit(rows, found, flagged=flagged),
            clone(BLEND).fit(rows, y, reviewed=chances),
            clone(BLEND).fit(rows, y, reviewed=chances, flagged=flagged),
        ]
        excess.append([model.held_out_auc_ - model.score(*NEW) for model in models])
    unmarked, *marked = np.transpose(excess)
    assert "found by a rule" in models[0].held_out_basis_
    assert is_clearly_positive(unmarked - 0.05)
    for each in marked:
        assert not is_clearly_positive(each - 0.01)
        assert each.mean() > -0.08


def test_the_figures_are_the_metrics_of_the_held_out_scores():
    y, chances = with_verdicts(X, TRUTH, FOUND)
    assert clone(BLEND).fit(X, FOUND).verdict_auc_ is None
    for labels, marks in [
        (FOUND, {"flagged": FLAGGED}),
        (y, {"reviewed": chances}),
        (y, {"reviewed": chances, "flagged": FLAGGED}),
    ]:
        model = clone(BLEND).fit(X, labels, **marks)
        found = auc_interval(labels, model.held_out_scores_, **marks)
        assert_allclose(found, [model.held_out_auc_, *model.held_out_interval_])
    is_checked = chances > 0
    expected = roc_auc_score(
        y[is_checked],
        model.held_out_scores_[is_checked],
        sample_weight=1 / chances[is_checked],
    )
    assert model.verdict_auc_ == pytest.approx(expected, abs=0.005)
    low, high = model.unlabeled_prior_interval_
    assert low < np.mean(TRUTH[y == 0] > 0) < high


def test_remedies_cost_little_when_the_positives_are_random():
    costs = []
    for rows, truth, flagged in PROBLEMS:
        random = hide_labels(truth, keep=(0.3, 0), random_state=0)
        y, chances = with_verdicts(rows, truth, random)
        remedied = (
            true_auc(BLEND, rows, random, flagged=flagged),
            true_auc(BLEND, rows, y, reviewed=chances),
        )
        costs.append(true_auc(BLEND, rows, random) - np.array(remedied))
    assert (np.mean(costs, axis=0) < 0.005).all()


def test_channels_may_be_named_and_may_hold_only_positives():
    expected = clone(BLEND).fit(X, FOUND, flagged=FLAGGED).decision_function(X)
    names = np.where(FLAGGED, "rule", None)
    assert_allclose(
        clone(BLEND).fit(X, FOUND, flagged=names).decision_function(X), expected
    )
    gains = []
    for rows, truth, flagged in PROBLEMS:
        y = found_by_the_rule(truth, flagged, 0)
        tips = np.where(flagged & (y > 0), "tip", "")
        gains.append(true_auc(BLEND, rows, y, flagged=tips) - true_auc(BLEND, rows, y))
    assert is_clearly_positive(gains)
    for wrong, message in (
        ("x0", "table.name."),
        (X[:, 0], "cannot take the rule's scores"),
    ):
        with pytest.raises(ValueError, match=message):
            WSAUC().fit(X, FOUND, flagged=wrong)
    with pytest.raises(ValueError, match="only repeats the labels"):
        WSAUC().fit(X, FOUND, flagged=FOUND)
    with pytest.raises(ValueError, match="cannot be combined"):
        WSAUC(unlabeled_prior=0.1).fit(X, FOUND, flagged=FLAGGED)


def test_the_auc_within_channels_counts_only_their_own_pairs():
    rng = np.random.default_rng(0)
    y, channels, scores = (
        rng.integers(2, size=80),
        rng.integers(3, size=80),
        rng.integers(9, size=80),
    )
    wins = [
        np.mean(
            [
                (scores[i] > s) + (scores[i] == s) / 2
                for s in scores[(y == 0) & (channels == channels[i])]
            ]
        )
        for i in np.flatnonzero(y)
    ]
    assert weak_auc_score(y, scores, flagged=channels) == pytest.approx(np.mean(wins))


def test_random_verdicts_give_an_unbiased_auc_over_any_rounds():
    scores, errors = X[:, :2].sum(axis=1), []
    for seed in range(40):
        y, chances = FOUND.copy(), np.zeros(3000)
        for goal in "find", "learn", "measure":
            plan = plan_review(scores, y, 100, goal=goal, random_state=seed)
            y[plan.rows], chances[plan.rows] = TRUTH[plan.rows], plan.chances
        errors.append(
            weak_auc_score(y, scores, reviewed=chances) - roc_auc_score(TRUTH, scores)
        )
    assert abs(np.mean(errors)) < 0.012


@pytest.mark.parametrize("goal", ["find", "learn", "measure"])
def test_chances_are_how_often_a_row_is_drawn(goal, tmp_path):
    drawn, stated = np.zeros((2, 60))
    for seed in range(600):
        plan = plan_review(
            np.arange(60), np.zeros(60), 20, goal=goal, random_state=seed
        )
        drawn[plan.rows] += 1 / 600
        stated[plan.rows] = plan.chances
    assert_allclose(stated, drawn, atol=0.07)
    plan.save(tmp_path / "plan")
    assert_array_equal(ReviewPlan.load(tmp_path / "plan").chances, plan.chances)


def test_flags_are_routed_to_fit_and_score():
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(WSAUC(), {"alpha": ["auto"]}, cv=2)
        assert search.fit(X, FOUND, flagged=FLAGGED).best_score_ < 0.85
        assert search.score(*NEW) == WSAUC().fit(X, FOUND, flagged=FLAGGED).score(*NEW)


@pytest.mark.parametrize("rule", ["sum", "tree"])
def test_made_rules_flag_positives_and_keep_labels_as_told(rule):
    rows, truth = make_gaussian_ranking(3000, auc=0.95, random_state=0)
    options = {"keep_flagged": (0.8, 0), "keep_unflagged": (0.1, 0), "random_state": 0}
    y, flagged = label_by_rule(rows, truth, rule=rule, **options)
    assert flagged.mean() == 0.2
    assert np.mean(truth[flagged] > 0) > np.mean(truth[~flagged] > 0) + 0.15
    assert not y[truth < 0].any()
    kept = [y[(truth > 0) & side].mean() for side in (flagged, ~flagged)]
    assert_allclose(kept, [0.8, 0.1], atol=0.06)


def test_half_of_a_plan_is_as_random_as_all_of_it():
    plan = plan_review(
        np.arange(2000), np.zeros(2000), 400, goal="learn", random_state=0
    )
    assert plan.ranks[:200].mean() == pytest.approx(plan.ranks[200:].mean(), rel=0.25)


def test_rows_flagged_for_looking_safe_are_not_hedged_upwards():
    costs = []
    for rows, truth, _ in PROBLEMS:
        granted = rows[:, 1] + rows[:, 2] < 0
        alone = true_auc(BLEND, rows[granted], truth[granted])
        costs.append(alone - true_auc(BLEND, rows, truth * granted, flagged=granted))
    assert np.mean(costs) < 0.01


@pytest.mark.parametrize(
    ("model", "chance", "negatives", "said"),
    [
        (WSAUC(), 0.4, None, "taken as unlabeled"),
        (WSAUC(), 0.2, None, "picked by a rule"),
        (BLEND, 0.4, None, "picked by a rule"),
        (WSAUC(), 0.0, 35, "taken as unlabeled"),
    ],
)
def test_doubt_or_too_pure_a_rule_is_taken_for_a_review(
    monkeypatch, model, chance, negatives, said
):
    name = "sklearn_wauc._labels.picked._chance_of_negatives_alone"
    monkeypatch.setattr(name, lambda *_: chance)
    y = INVESTIGATED.copy()
    if negatives:
        y[np.flatnonzero(y < 0)[negatives:]] = 0
    assert said in clone(model).fit(X, y).findings_[0]["message"]
