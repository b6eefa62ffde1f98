"""Directions, and what a model keeps between the command line and Python."""

import numpy as np
import pandas as pd
import pytest

from sklearn_wauc.persistence import load_model, save_model

BLEND = "--method", "AutoAUC", "--param", "members=['additive','forest']"


def test_directions_hold_even_against_the_data(fit, cli, claims):
    assert fit(*BLEND, "--decreasing", "Amount", "--increasing", "age").status == 0
    for name, direction in ("amount", -1), ("age", 1):
        grid = np.linspace(claims[name].min(), claims[name].max(), 9)
        swept = pd.concat([claims.assign(**{name: value}) for value in grid])
        swept.to_csv("swept.csv", index=False)
        scores = cli("score", "new", "swept.csv").scores.reshape(9, -1)
        assert np.all(direction * np.diff(scores, axis=0) > -1e-9)


def test_directions_that_cannot_hold_are_refused(fit):
    assert "need AutoAUC" in fit("--increasing", "age").error
    assert "both" in fit(*BLEND, "--increasing", "age", "--decreasing", "Age").error
    assert "'town'" in fit(*BLEND, "--increasing", "town").error


def test_python_saves_what_the_command_line_knew_until_it_refits(fit, cli, claims):
    assert fit(*BLEND, folds=2).status == 0
    claims.assign(amount=claims["amount"] * 100).to_csv("cents.csv", index=False)
    words = "cents.csv", "--probability", "--reasons", 2
    before, model = cli("score", "new", *words), load_model("new")
    save_model(model, "again")
    assert "units" in before.err
    assert cli("score", "again", *words) == before
    features = claims[list(model.feature_names_in_)]
    save_model(model.fit(features, claims["age"] > 40), "refitted")
    chances = cli("score", "refitted", "claims.csv", "--probability").table[
        "probability"
    ]
    assert chances.astype(float).mean() == pytest.approx(
        np.mean(claims["age"] > 40), abs=0.03
    )


def test_evaluating_the_training_file_is_doubted(fit, cli, claims):
    claims.assign(outcome=np.roll(claims["outcome"], 1)).to_csv(
        "claims.csv", index=False
    )
    assert fit("--method", "AutoAUC", "--param", "members=['forest']").status == 0
    assert "each row has its held-out score" in cli("evaluate", "new", "claims.csv").err
    pd.read_csv("claims.csv")[1:].to_csv("most.csv", index=False)
    assert "rows that the model was fitted on" in cli("evaluate", "new", "most.csv").err


def test_a_table_may_have_a_ticket_of_its_own(fit, cli, claims):
    claims.rename(columns={"claim id": "Ticket"}).to_csv("claims.csv", index=False)
    assert fit("--id", "ticket").status == 0
    listed = cli(
        "review", "new", "claims.csv", "--goal", "measure", "--count", 20
    ).table
    assert list(listed["table's ticket"].astype(int) + 1) == list(
        listed["row"].astype(int)
    )
    listed.assign(verdict="yes").to_csv("list.csv", index=False)
    assert fit("--id", "ticket", "--verdicts", "list.csv").status == 0
    assert "unknown: it needs verdicts of both kinds" in cli("audit", "list.csv").out
