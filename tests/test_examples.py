"""Every example shows what it claims to: ``check_<name>`` tests ``plot_<name>.py``."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


@pytest.mark.parametrize("script", EXAMPLES, ids=lambda path: path.stem)
@pytest.mark.slow
def test_example_shows_what_it_claims(script, capsys, monkeypatch):
    name = f"check_{script.stem.removeprefix('plot_')}"
    assert name in globals(), f"Add {name} here, to test what {script.name} claims."
    matplotlib.use("agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    try:
        example = runpy.run_path(str(script), run_name="__main__")
        assert "AUC" in capsys.readouterr().out
        globals()[name](SimpleNamespace(**example))
    finally:
        plt.close("all")


def curves(ax):
    """The heights of each line drawn, by its label."""
    return {line.get_label(): np.asarray(line.get_ydata()) for line in ax.lines}


def check_bags(example):
    assert example.model.score(example.X_test, example.y_test) > 0.75
    # A blind guess would find the 3 in one bag of eight.
    assert np.mean(example.truth[example.rows] == 1) > 0.8


def check_convergence(example):
    for setting in example.results:
        aucs, cosines = setting.T
        assert (np.diff(setting, axis=0) > 0).all()
        assert aucs[-1] == pytest.approx(example.ceiling, abs=0.01)
        assert cosines[-1] > 0.95


def check_decisions(example):
    scores, truth = example.scores, example.truth
    estimate, *_ = example.found
    assert estimate == pytest.approx(roc_auc_score(truth, scores), abs=0.04)
    assert np.mean(scores[truth < 0] > 0) == pytest.approx(0.05, abs=0.02)


def check_few_labels(example):
    wsauc, tuned, untuned = example.aucs
    assert (wsauc > 0.94).all()
    assert (wsauc > untuned).all()
    assert (wsauc > tuned - 0.02).all()


def check_recommendation(example):
    recall = curves(example.ax)
    assert (recall["SFCML"] > 1.3 * recall["popularity"]).all()


def check_sets(example):
    assert example.model.score(example.test, example.truth) > 0.97
    assert (np.diff(example.model.set_scores_) > 0).all()


def check_stream(example):
    aucs = curves(plt.gca())
    keeps, forgets = aucs["SOLA"], aucs["SOLA, half_life=1000"]
    before, after = example.starts < example.n / 2, example.starts > example.n / 2
    assert min(*keeps[before], *forgets[before]) > 0.9
    assert forgets[after].min() > 0.9
    assert keeps[after].max() < 0.85


def check_top_and_attack(example):
    top = {}
    for line in example.top.lines:
        fpr, tpr = line.get_data()
        top[line.get_label()] = np.interp(np.linspace(0, 0.05), fpr, tpr).mean()
    assert top["PartialAUC"] > max(top["LogisticRegression"], top["WSAUC"]) + 0.05
    aucs = curves(example.attack)
    assert aucs["LogisticRegression, attacked"][-1] < 0.2
    assert aucs["AdversarialAUC, attacked"][-1] > 0.65
    assert aucs["AdversarialAUC, clean"].min() > 0.85


def check_trimming(example):
    gains = (example.trimmed - example.whole).diagonal()  # from clean to most mixed
    assert gains[0] == pytest.approx(0, abs=1e-9)
    assert gains[-1] > 0.008
    assert gains[-2:].mean() > gains[1:3].mean() > 0


def check_review_loop(example):
    assert example.aucs[-1] > example.aucs[0]
    hidden = np.sum(example.truth[example.y == 0] > 0)
    assert example.result.hidden_positives.estimate == pytest.approx(hidden, rel=0.5)


def check_tutorial(example):
    (flattering, naive), (printed, told) = example.naive, example.told
    assert flattering > naive + 0.1
    assert told > max(naive, printed)
    assert example.reviewed[0] == pytest.approx(example.reviewed[1], abs=0.08)
    assert np.isnan(example.from_rules[0])
    assert example.from_rules[1] > 0.55
    is_top = example.new_table["claim_id"].isin(example.top.index)
    assert np.sum(example.new_truth[is_top] > 0) >= 3


def check_three_months(example):
    listed = [account for each in example.verdicts for account in each["account"]]
    assert len({*listed}) == 45
    assert [*example.comparison.verdicts.values()][-1] == "better"


def check_event_log(example):
    assert example.later > 0.8
    assert example.model.held_out_auc_ == pytest.approx(example.later, abs=0.05)
