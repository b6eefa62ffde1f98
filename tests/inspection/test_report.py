import re
from html import unescape

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from tables import make_table

from sklearn_wauc import SAMULT, AutoAUC, AutoSetAUC
from sklearn_wauc.datasets import make_gaussian_ranking
from sklearn_wauc.inspection import report

TABLE, TRUTH = make_table(600)
TABLE = TABLE.drop(columns="note")
NEW, NEW_TRUTH = make_table(600, seed=1)
NEW = NEW.drop(columns="note")


def blend(**params):
    return AutoAUC(members=["linear"], **params)


def table_under(heading, page):
    body = page.html.split(f"<h2>{heading}</h2>")[1].split("</table>")[0]
    rows = [re.findall("<td>(.*?)</td>", row) for row in body.split("<tr>")[2:]]
    return [[unescape(cell) for cell in row] for row in rows]


def hits(scores, truth):
    return np.sum(truth[np.argsort(-scores)[:100]] > 0)


@pytest.fixture(scope="module")
def model():
    return blend().fit(TABLE, TRUTH)


def test_training_rows_are_told_from_new_ones_of_the_same_number(model):
    own, new = report(model, TABLE, TRUTH), report(model, NEW, NEW_TRUTH)
    assert own.summary.startswith(
        f"Expect about {hits(model.held_out_scores_, TRUTH)} "
    )
    assert f"against {100 * np.mean(TRUTH > 0):.0f} by chance" in own.summary
    scores = model.decision_function(NEW)
    assert new.summary.startswith(f"Expect about {hits(scores, NEW_TRUTH)} ")
    auc = roc_auc_score(NEW_TRUTH, scores)
    assert table_under("How well it ranks", new)[0][1] == f"{auc:.3f}"
    assert "only if the model was not fitted on these rows" in new.summary


def test_directions_are_in_words(model):
    rows = table_under("The columns that matter", report(model, TABLE, TRUTH))
    said = {row[0]: row[2] for row in rows}
    assert said["amount"].startswith("rises with it")
    assert said["town"].startswith("is highest for Bern")


def test_with_positives_only_it_lists_unlabeled_rows():
    y = 1 * ((TRUTH > 0) & (np.arange(600) % 2 == 0))
    model = blend().fit(TABLE, y)
    page = report(model, TABLE, y)
    listed = table_under("The unlabeled rows most likely to be positive", page)
    best = [row for row in np.argsort(-model.held_out_scores_) if not y[row]]
    assert [int(row[0]) for row in listed] == best[: len(listed)]
    assert [row[1] for row in listed] == [
        str(TABLE["claim_id"][int(r[0])]) for r in listed
    ]
    assert "Suspect labels" not in page.html
    assert "known positives in the top 100" in page.summary


def test_periods_are_listed():
    model = blend().fit(TABLE, TRUTH, time=TABLE["opened"])
    page = report(model, TABLE, TRUTH)
    assert [row[3] for row in table_under("By period", page)] == [
        f"{period['auc']:.3f}" for period in model.periods_
    ]
    assert "later rows" in page.summary


def test_a_model_of_sets_reports_its_held_out_auc():
    sets = np.where(np.arange(600) % 3, TRUTH, -TRUTH) + 2
    model = AutoSetAUC(members=["linear"]).fit(TABLE, sets)
    assert f"The AUC is {model.held_out_auc_:.2f}" in report(model, TABLE, sets).summary


def test_held_out_scores_that_do_not_exist_are_not_claimed():
    X = TABLE[["urgent", "branch_id"]].to_numpy(float)
    with pytest.raises(ValueError, match="no held-out scores"):
        report(SAMULT().fit(X, TRUTH), X, TRUTH, is_training=True)


def test_the_page_is_saved_and_shown_with_users_text_as_text(tmp_path):
    table = TABLE.rename(columns={"amount": "<b>$x^$</b>"})
    page = report(blend().fit(table, TRUTH), table, TRUTH)
    page.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page.html
    assert "<b>" not in page.html
    assert "&lt;b&gt;$x^$" in page.html
    assert unescape(page._repr_html_().split('srcdoc="')[1]).startswith(page.html)


def expected_and_chance(page):
    found = re.match(r"Expect about (\d+) .* against (\d+) by chance", page.summary)
    return int(found[1]), int(found[2])


@pytest.mark.parametrize("how", ["labels", "weights"])
def test_negatives_that_were_seldom_kept_do_not_raise_the_promise(how):
    X, truth = make_gaussian_ranking(3000, auc=0.85, positive_share=0.1, random_state=0)
    is_kept = np.random.default_rng(0).random(3000) < np.where(truth > 0, 0.8, 0.1)
    y, marks = truth * is_kept, {}
    if how == "weights":
        X, y = X[is_kept], y[is_kept]
        marks = {"sample_weight": np.where(y > 0, 1.25, 10)}
    page = report(blend().fit(X, y, **marks), X, y, **marks)
    expected, chance = expected_and_chance(page)
    assert 6 <= chance <= 15
    assert expected < 90


@pytest.mark.parametrize("name", ["sample_weight", "flagged"])
def test_what_fit_was_told_is_asked_for(name):
    marks = {name: 1 * TABLE["urgent"] + (name == "sample_weight")}
    with pytest.raises(ValueError, match=f"fitted with {name}="):
        report(blend().fit(TABLE, TRUTH, **marks), TABLE, TRUTH)


@pytest.mark.parametrize("kind", ["labels", "rules", "sets"])
def test_other_labels_get_a_figure_of_their_own(kind):
    ranker, y = {
        "labels": (blend(), -TRUTH),
        "rules": (blend(rules=["urgent"]), None),
        "sets": (AutoSetAUC(members=["linear"]), 5 + (TABLE["town"] == "Bern")),
    }[kind]
    page = report(ranker.fit(TABLE, y), TABLE, TRUTH)
    auc = roc_auc_score(TRUTH, ranker.held_out_scores_)
    assert table_under("How well it ranks", page)[0][1] == f"{auc:.3f}"


def test_training_rows_that_pass_for_new_ones_are_doubted():
    model = AutoAUC(members=["forest"]).fit(TABLE, TRUTH)
    assert "Take care" in report(model, TABLE[1:], TRUTH[1:]).summary
    assert "Take care" not in report(model, NEW, NEW_TRUTH).summary
