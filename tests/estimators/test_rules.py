"""Rules of thumb as supervision."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC
from sklearn_wauc._core.weak import VoteMatrix, tally

RULES = ["high a", "low b", "both c", "test"]


def make_rows(n=600, seed=0):
    """Six columns follow one hidden risk. Three rules read them, and one does not."""
    rng = np.random.default_rng(seed)
    truth = np.where(rng.random(n) < 0.3, 1, -1)
    table = pd.DataFrame(
        rng.normal(size=(n, 6)) + (truth > 0)[:, None], columns=list("abcdef")
    )
    votes = {
        "high a": 1 * (table["a"] > 1),
        "low b": -1 * (table["b"] < 0),
        "both c": 1 * (table["c"] > 1.2) - (table["c"] < -0.5),
        "test": truth * np.where(rng.random(n) < 0.9, 1, -1) * (rng.random(n) < 0.4),
    }
    return table.assign(**votes), truth


X, TRUTH = make_rows()
NEW, NEW_TRUTH = make_rows(2000, seed=1)


def fit(table=X, y=None, rules=RULES, **options):
    members = "auto" if y is None else ["linear"]
    return AutoAUC(rules=rules, members=members).fit(table, y, **options)


def auc(model, table):
    return roc_auc_score(NEW_TRUTH, model.decision_function(table))


def weights(model):
    return {rule["rule"]: rule["weight"] for rule in model.rules_}


@pytest.fixture(scope="module")
def model():
    return fit()


def test_the_model_outranks_its_rules_and_the_votes_add_to_it(model):
    of_votes = roc_auc_score(NEW_TRUTH, NEW[RULES].sum(axis=1))
    without = auc(model, NEW.drop(columns=RULES))
    assert without > of_votes + 0.02
    assert auc(model, NEW) > without
    silent = NEW[(NEW[RULES] == 0).all(axis=1)]
    assert roc_auc_score(NEW_TRUTH[silent.index], model.decision_function(silent)) > 0.8
    assert list(model.encoder_.kinds_) == list("abcdef")


def test_the_automatic_members_rank_better_than_trees_that_learn_the_rules(model):
    trees, plain = AutoAUC(rules=RULES, members=["forest"]).fit(X), NEW[list("abcdef")]
    assert auc(model, plain) > auc(trees, plain) + 0.02


def test_a_rule_that_no_line_can_follow_is_still_learnt():
    table = X[["a", "b"]].assign(rule=(X["a"] - 0.3).abs() > 1)
    scores = fit(table, rules=["rule"]).decision_function(NEW[["a", "b"]])
    assert roc_auc_score((NEW["a"] - 0.3).abs() > 1, scores) > 0.95


def test_with_no_labels_nothing_is_called_an_auc(model):
    assert np.isnan([model.held_out_auc_, *model.member_aucs_]).all()
    assert 0.8 < model.rule_agreement_ < 1
    assert "review" in model.held_out_basis_
    zeros = AutoAUC(rules=RULES).fit(X, np.zeros(len(X)))
    assert_allclose(zeros.decision_function(NEW), model.decision_function(NEW))


@pytest.mark.parametrize("rule", ["high a", "low b"])
def test_one_rule_that_votes_one_way_is_enough(rule):
    table = X[[*"abcdef", rule]]
    assert auc(fit(table, rules=[rule]), NEW) > 0.8


def test_a_copied_rule_counts_once(model):
    copied = fit(X.assign(copy=X["high a"]), rules=[*RULES, "copy"])
    scores = copied.decision_function(NEW.assign(copy=NEW["high a"]))
    assert np.corrcoef(scores, model.decision_function(NEW))[0, 1] > 0.999
    assert weights(copied)["copy"] == pytest.approx(weights(model)["high a"] / 2, 0.05)


def test_useless_and_backwards_rules_are_weighed_down():
    noise = np.random.default_rng(5).choice([-1, 0, 1], len(X))
    table = X.assign(noise=noise, backwards=1 * (X["d"] < 0))
    found = weights(fit(table, rules=[*RULES, "noise", "backwards"]))
    least = min(found[name] for name in RULES)
    assert found["noise"] < least / 2
    assert found["backwards"] < least / 5


def test_labels_take_over_as_they_grow():
    table = X[list("abcdef")].assign(wrong=1 * (X["a"] < 0))
    models = [
        fit(table, TRUTH * (np.arange(len(X)) < count), ["wrong"])
        for count in (12, 600)
    ]
    shares = [weights(model)["wrong"] for model in models]
    assert shares[1] < min(shares[0], 0.03)
    assert auc(models[1], NEW) > 0.94


def test_the_table_of_rules_equals_a_count_by_hand():
    y = TRUTH * (np.arange(len(X)) < 200)
    for record in fit(y=y).rules_:
        votes, others = X[record["rule"]], X[RULES].drop(columns=record["rule"])
        assert record["coverage"] == pytest.approx(np.mean(votes != 0))
        opposed = (others.mul(votes, axis=0) < 0).any(axis=1)
        assert record["conflicts"] == pytest.approx(opposed.mean())
        test = binomtest(np.sum(votes * y > 0), np.sum(votes * y != 0))
        assert record["n_labels"] == test.n
        assert_allclose(
            [record[key] for key in ("precision", "low", "high")],
            [test.statistic, *test.proportion_ci(method="wilson")],
        )
    only_positives = fit(y=y.clip(0)).rules_
    assert np.isnan([record["precision"] for record in only_positives]).all()


def test_the_auc_with_labels_counts_the_votes_and_says_so():
    table, truth = make_rows(3000, seed=2)
    model = fit(table, truth)
    assert model.held_out_auc_ == pytest.approx(
        roc_auc_score(truth, model.held_out_scores_)
    )
    assert model.held_out_auc_ == pytest.approx(
        model.score(*make_rows(30_000, seed=3)), abs=0.01
    )
    assert "without the rules' columns" in model.held_out_basis_
    assert model.members_[-2:] == ["rules", "votes"]
    assert model.weights_.sum() == pytest.approx(1)


def test_verdicts_on_the_top_rows_give_no_auc_but_random_ones_do(model):
    top = np.argsort(-model.decision_function(X))[:150]
    reviewed = np.isin(np.arange(len(X)), top)
    picked = fit(y=TRUTH * reviewed, reviewed=reviewed)
    assert np.isnan(picked.held_out_auc_)
    assert auc(picked, NEW) > 0.92
    drawn = np.arange(len(X)) % 4 == 0
    audited = fit(y=TRUTH * drawn, reviewed=drawn / 4)
    assert audited.held_out_auc_ == pytest.approx(auc(audited, NEW), abs=0.05)


def test_votes_are_read_in_any_spelling_and_table(model):
    expected = model.decision_function(NEW)
    spelt = NEW.assign(
        **{
            "high a": NEW["high a"] > 0,
            "low b": NEW["low b"].replace(0, np.nan),
            "both c": NEW["both c"].map({1: "+1", 0: "", -1: "-1"}),
        }
    )
    for table in spelt, pl.from_pandas(spelt), spelt[spelt.columns[::-1]]:
        assert_allclose(model.decision_function(table), expected)
    assert_allclose(model.decision_function(spelt[:2].to_dict("records")), expected[:2])
    with pytest.raises(ValueError, match="'test' has '0.7' in row 0, which is no vote"):
        model.decision_function(NEW.assign(test=0.7))
    with pytest.warns(UserWarning, match=r"but not \['test'\]"):
        model.decision_function(NEW.drop(columns="test"))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_matrix_gives_its_rules_by_position(form):
    model, new = fit(form(X.to_numpy()), rules=[6, 7, 8, -1]), NEW.to_numpy()
    assert auc(model, form(new)) > auc(model, form(new[:, :6])) > 0.9
    with pytest.raises(ValueError, match="has 8 features"):
        model.decision_function(form(new[:, :8]))


def test_a_weight_counts_as_copies():
    counts = np.arange(len(X)) % 3
    weighted, repeated = fit(sample_weight=counts), fit(X.loc[X.index.repeat(counts)])
    assert_allclose(
        weighted.decision_function(NEW), repeated.decision_function(NEW), atol=1e-5
    )


def test_rules_that_cannot_be_meant_are_refused_or_named():
    with pytest.raises(ValueError, match="no column 'tset'"):
        fit(rules=["tset"])
    with pytest.raises(ValueError, match="Every column is a rule"):
        fit(X[RULES])
    with pytest.warns(match="vote alike"), pytest.raises(ValueError, match="nothing"):
        fit(X.assign(idle=0), rules=["idle"])
    with pytest.raises(ValueError, match="Snorkel"):
        fit(X.assign(**X[RULES].replace({0: -1, -1: 0})))


def test_the_tally_equals_a_loop_over_the_votes():
    votes = X[RULES].to_numpy()
    ballot = VoteMatrix(votes, np.ones(len(votes)))
    points = ballot.points(ballot.weights())
    expected = [
        sum(vote * points[int(vote < 0), rule] for rule, vote in enumerate(row))
        for row in votes
    ]
    assert_allclose(tally(votes, points), expected)
