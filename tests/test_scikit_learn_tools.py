"""scikit-learn's tools on three label codes: each row of the pitfalls page."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracles import make_problem
from sklearn import model_selection as ms
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.inspection import permutation_importance
from sklearn.metrics import make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import SAMULT, WSAUC, AdversarialAUC, PartialAUC
from sklearn_wauc.metrics import make_auc_scorer, weak_auc_score
from sklearn_wauc.model_selection import cross_val_decision

X, y = make_problem(0, n=300, d=2, shift=1)
X = np.c_[X, np.random.default_rng(1).normal(size=(300, 3))]


@pytest.mark.parametrize("search", [ms.GridSearchCV, ms.HalvingGridSearchCV])
def test_searches(search):
    pipeline = make_pipeline(StandardScaler(), SAMULT())
    found = search(pipeline, {"samult__alpha": [0.1, 10]}).fit(X, y)
    assert found.best_score_ > 0.75
    assert found.score(X, y) == weak_auc_score(y, found.decision_function(X))


def test_default_score_is_the_scorer():
    plain = ms.cross_val_score(SAMULT(), X, y)
    assert_allclose(
        plain, ms.cross_val_score(SAMULT(), X, y, scoring=make_auc_scorer())
    )
    assert plain.min() > 0.7


def test_scorer_takes_options_and_probabilities():
    model, binary = GaussianNB(), (y > 0) * 1
    observed = weak_auc_score(binary, model.fit(X, binary).predict_proba(X)[:, 1])
    corrected = make_auc_scorer(unlabeled_prior=0.1)(model, X, binary)
    assert corrected == pytest.approx(0.5 + (observed - 0.5) / 0.9)


def test_learning_curve():
    assert ms.learning_curve(SAMULT(), X, y, train_sizes=[0.5, 1.0])[2].min() > 0.7


def test_feature_tools_find_the_signal():
    model = SAMULT().fit(X, y)
    assert (
        permutation_importance(model, X, y, random_state=0).importances_mean.argmax()
        < 2
    )
    assert RFE(SAMULT(), n_features_to_select=1).fit(X, y).support_[:2].any()
    assert not SelectFromModel(SAMULT()).fit(X, y).get_support()[2:].any()


def test_roc_auc_scoring_gives_nan():
    with pytest.warns(UserWarning, match="Scoring failed"):
        assert np.isnan(ms.cross_val_score(SAMULT(), X, y, scoring="roc_auc")).all()


def test_plain_make_scorer_scores_hard_predictions():
    model = SAMULT().fit(X, y)
    hard = make_scorer(weak_auc_score)(model, X, y)
    assert hard == weak_auc_score(y, model.predict(X)) < model.score(X, y)


def test_recoding_tools_name_the_route():
    with pytest.raises(ValueError, match="cross_val_decision"):
        ms.cross_val_predict(SAMULT(), X, y, method="decision_function")
    with pytest.raises(ValueError, match="cross_val_decision"):
        BaggingClassifier(SAMULT()).fit(X, y)


def test_calibrated_classifier_never_gives_positives_a_probability():
    assert not CalibratedClassifierCV(SAMULT()).fit(X, y).predict_proba(X)[:, 2].any()


def test_tuned_threshold_raises():
    with pytest.raises(ValueError, match="binary"):
        ms.TunedThresholdClassifierCV(SAMULT()).fit(X, y)


def test_cross_val_decision_equals_a_loop():
    cv, weights = ms.StratifiedKFold(3, shuffle=True, random_state=0), 1 + X[:, 4] ** 2
    expected = np.empty(len(y))
    for train, test in cv.split(X, y):
        model = SAMULT().fit(X[train], y[train], weights[train])
        expected[test] = model.decision_function(X[test])
    frame = pd.DataFrame(X, index=np.arange(len(y))[::-1])
    found = cross_val_decision(
        SAMULT(), frame, y, cv=cv, params={"sample_weight": weights}
    )
    assert_allclose(found, expected)


def test_cross_val_decision_tests_no_row_twice():
    with pytest.raises(ValueError, match="at most one test fold"):
        cross_val_decision(SAMULT(), X, y, cv=ms.ShuffleSplit(random_state=0))


@pytest.mark.parametrize(
    ("model", "name", "easiest"),
    [(PartialAUC(), "max_fpr", 0.9), (AdversarialAUC(), "epsilon", 0.01)],
)
def test_score_rewards_the_easiest_setting(model, name, easiest):
    search = ms.GridSearchCV(model, {name: [0.3, easiest]}).fit(X, y)
    assert search.best_params_ == {name: easiest}


def test_bagging_turns_negatives_into_unlabeled_rows():
    bagged = BaggingClassifier(WSAUC(), 1, random_state=0).fit(X[y != 0], y[y != 0])
    assert bagged.estimators_[0].classes_.tolist() == [0, 1]
