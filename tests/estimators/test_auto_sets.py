import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_circles
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from tables import make_table

from sklearn_wauc import AutoAUC, AutoSetAUC, CalibratedRanker, UmAUC
from sklearn_wauc.datasets import make_gaussian_ranking, make_sets
from sklearn_wauc.inspection import contributions
from sklearn_wauc.metrics import set_auc_score
from sklearn_wauc.model_selection import SetKFold
from sklearn_wauc.persistence import load_model, save_model

QUICK = ["linear", "additive"]
SOURCE = make_gaussian_ranking(3000, 4, auc=0.95, random_state=0)
X, RATES, TRUTH = make_sets(*SOURCE, priors=[0.05, 0.2, 0.35, 0.6], random_state=0)
NAMES = {"north": 0.35, "east": 0.05, "south": 0.6, "west": 0.2}
NAMED = np.array([{v: k for k, v in NAMES.items()}[rate] for rate in RATES])


def assert_calibrated(chances):
    for rows in np.array_split(chances.argsort(), 5):
        assert chances[rows].mean() == pytest.approx(np.mean(TRUTH[rows] > 0), abs=0.07)


def test_a_ring_is_learnt_from_many_sets():
    rows, inner = make_circles(1500, noise=0.1, factor=0.5, random_state=0)
    mixed, rates, _ = make_sets(rows, inner, n_sets=30, random_state=0)
    model = AutoSetAUC().fit(mixed, rates)
    assert model.score(rows, inner) > 0.97
    assert model.held_out_auc_ == pytest.approx(
        set_auc_score(rates, model.held_out_scores_)
    )


def test_raw_table_in_a_search_and_a_file(tmp_path):
    table, truth = make_table(600)
    ward = np.random.default_rng(0).binomial(3, 0.5 + 0.25 * truth)
    grid = {"members": [["linear"], QUICK]}
    model = (
        GridSearchCV(AutoSetAUC(), grid, cv=SetKFold(2))
        .fit(table, ward)
        .best_estimator_
    )
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").score(*make_table(seed=1)) > 0.8
    assert model.set_scores_.argmax() == 3
    effects = contributions(model, table[:2], background=table[:4], n_permutations=8)
    scores = model.decision_function(table[:4])
    assert_allclose(effects.sum(axis=1), scores[:2] - scores.mean())


def test_known_rates_give_probabilities():
    model = AutoSetAUC(members=QUICK).fit(X, RATES)
    assert model.base_rate_ == pytest.approx(0.3)
    assert_calibrated(model.predict_proba(X)[:, 1])
    named = AutoSetAUC(members=QUICK, rates=NAMES).fit(X, NAMED)
    assert named.sets_.tolist() == ["east", "west", "north", "south"]
    assert_allclose(named.predict_proba(X), model.predict_proba(X))
    assert named.score(X, NAMED) == model.score(X, RATES)


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (RATES * 100, {}),
        (1.0 * (RATES > 0.3), {}),
        (RATES, {"rates": None}),
        (1 - RATES, {"order": 1 - np.unique(RATES)}),
    ],
    ids=["percent", "0 and 1", "declined", "falling"],
)
def test_ids_that_are_no_rates_give_only_a_ranking(y, options):
    model = AutoSetAUC(members=["linear"], **options).fit(X, y)
    assert model.rates_ is None
    assert not hasattr(model, "predict_proba")
    assert set_auc_score(TRUTH, model.decision_function(X)) > 0.93


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {
                "rates": {"east": 0.1, "west": 0.2},
                "order": ["east", "west", "north", "south"],
            },
            "rates lacks",
        ),
        ({"rates": NAMES, "order": list(NAMES)}, "do not rise"),
        ({"rates": NAMES | {"south": 60}}, "rates"),
    ],
)
def test_wrong_rates_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        AutoSetAUC(**options).fit(X, NAMED)


def test_noise_is_not_taken_for_an_order():
    with pytest.warns(UserWarning, match="show no order"):
        model = AutoSetAUC().fit(
            X[:900], np.random.default_rng(1).integers(5, size=900)
        )
    assert model.held_out_auc_ == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    ("ranker", "y"),
    [(make_pipeline(AutoSetAUC(members=QUICK, rates=NAMES)), NAMED), (UmAUC(), RATES)],
)
def test_calibrated_by_the_rates(ranker, y):
    model = CalibratedRanker(ranker, rule="fpr", target=0.1, cv=2).fit(X, y)
    assert_calibrated(model.predict_proba(X)[:, 1])
    assert np.mean(model.predict(X[TRUTH < 0]) > 0) == pytest.approx(0.1, abs=0.04)
    assert model.score(X, y) == pytest.approx(model.estimator_.score(X, y))
    assert model.score(X, TRUTH) > 0.93


def test_calibration_needs_rates():
    with pytest.raises(ValueError, match="need each set's share"):
        CalibratedRanker(AutoSetAUC()).fit(X, RATES * 100)


@pytest.mark.parametrize("cls", [AutoAUC, UmAUC])
def test_errors_lead_here(cls):
    with pytest.raises(ValueError, match="[Uu]se AutoSetAUC"):
        cls().fit(make_table(30)[0], np.arange(30) % 5 / 10)
