import re
from io import StringIO
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from sklearn_wauc.cli import main

LABELS = ["--label", "outcome", "--positive", "fraud", "--negative", "ok"]
# No command may say these, so every run in these tests is checked for them.
PYTHON_WORDS = (
    r"TableEncoder|encode_labels|sklearn_wauc\.|plan_review|set_params|decision_function"
    r"|coded [-+]?[01]|\b[Xy] (has|holds|is|must)\b|\b(time|groups|finds)=False"
    r"|\b(flagged|reviewed|time|groups|known_at|as_of|cases|entities)=\W"
)


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(StringIO(self.out), dtype=str, keep_default_na=False)

    @property
    def scores(self):
        return self.table["score"].astype(float).to_numpy()

    @property
    def error(self):
        """The one line of a refusal."""
        assert self.status != 0
        (line,) = self.err.splitlines()
        return line


def make_claims(n=120, seed=0):
    rng = np.random.default_rng(seed)
    fraud = rng.random(n) < 0.4
    return pd.DataFrame(
        {
            "claim id": [f"{k:03}" for k in range(n)],
            "amount": np.where(
                np.arange(n) % 11 == 5,
                np.nan,
                (rng.normal(1500 + 700 * fraud, 400)).round(2),
            ),
            "age": rng.integers(18, 80, n),
            "town": np.where(
                rng.random(n) < 0.2 + 0.6 * fraud, "Zürich", rng.choice(["Bern", ""], n)
            ),
            "outcome": np.where(
                rng.random(n) < 0.3, "", np.where(fraud, "fraud", "ok")
            ),
        }
    )


@pytest.fixture
def claims(tmp_path, monkeypatch):
    """The table, also saved as claims.csv in a new working folder."""
    monkeypatch.chdir(tmp_path)
    table = make_claims()
    table.to_csv("claims.csv", index=False)
    return table


@pytest.fixture
def cli(capsys):
    def run(*words):
        try:
            status = main(list(map(str, words)))
        except SystemExit as stop:
            status = stop.code
        result = Run(status, *capsys.readouterr())
        said = " ".join((result.err + result.out * ("fit" in words[:1])).split())
        assert not re.search(PYTHON_WORDS, said), said
        return result

    return run


@pytest.fixture
def fit(cli, claims):
    def run(*words, data="claims.csv", labels=LABELS, folds=1):
        """On row labels it takes WSAUC, which is quicker than the default."""
        if labels == LABELS and not {"--method", "--bag"} & set(words):
            words = *words, "--method", "WSAUC"
        return cli("fit", data, *labels, "--out", "new", "--folds", folds, *words)

    return run


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    make_claims().to_csv(folder / "claims.csv", index=False)
    path = str(folder / "model")
    words = [str(folder / "claims.csv"), *LABELS, "--out", path, "--folds", "1"]
    words += ["--method", "WSAUC"]
    assert main(["fit", *words]) == 0
    return path
