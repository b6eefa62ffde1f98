"""Every ``$ command`` of the manual runs, and prints what the manual shows.

Run this file as a script to put today's output into the manual.
"""

import io
import re
import shlex
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

import pandas as pd
import pytest

from sklearn_wauc.cli import main

ROOT = Path(__file__).parents[2]
STEP = re.compile(
    r"^(?P<margin> *)\$ (?P<command>(?:.*\\\n)*.*)\n"
    r"(?P<shown>(?:\n*(?P=margin)(?!\$ |```).+\n)*)",
    re.MULTILINE,
)
NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?")
PAGES = [ROOT / "README.md", *sorted((ROOT / "doc").glob("*.rst"))]
PAGES = [page for page in PAGES if STEP.search(page.read_text("utf-8"))]


def run(command):
    program, *words = shlex.split(command.replace("\\\n", ""))
    if program == "head":
        return "".join(Path(words[2]).read_text().splitlines(True)[: int(words[1])])
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out:
        assert main(words) == 0, command
    if words[0] == "review":
        fill_in(words[words.index("--out") + 1])
    out.seek(0)
    return out.read()


def fill_in(path):
    worklist = pd.read_excel(path)
    answers = pd.read_csv("answers.csv", index_col="claim_id")["outcome"]
    worklist["verdict"] = (
        worklist["claim_id"].map(answers).map({"fraud": "yes", "ok": "no"})
    )
    worklist.to_excel(path, index=False)


@pytest.mark.slow
@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("sklearn-wauc demo --save .")
    for step in STEP.finditer(page.read_text("utf-8")):
        printed, shown = run(step["command"]), step["shown"]
        if not shown:
            continue
        if re.match(r"head|sklearn-wauc score", step["command"]):
            # Which rows come first depends on the processor's rounding.
            assert printed.split()[0] == shown.split()[0]
            assert len(printed.splitlines()) == len(shown.splitlines())
            continue
        assert NUMBER.sub("#", printed).split() == NUMBER.sub("#", shown).split()
        aucs = [re.findall(r"\b0\.\d{3}\b", text)[:1] for text in (printed, shown)]
        now, then = ([*map(float, first)] for first in aucs)
        assert now == pytest.approx(then, abs=0.05)


@pytest.mark.slow
def test_demo_lists_frauds_with_reasons(cli):
    out = cli("demo").out
    assert len(re.findall(r"\d  C-\d+  \w+ = .*, \w+ = .*, \w+ = ", out)) == 5
    found, by_chance = re.search(
        r"(\d+) are frauds; chance would give (\d+)", out
    ).groups()
    assert int(found) > 3 * int(by_chance)


def test_practice_files_replace_nothing(cli, tmp_path):
    (tmp_path / "log.csv").write_text("mine")
    assert "log.csv exists" in cli("demo", "--save", tmp_path).error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def with_output(step):
    printed = indent(run(step["command"]), step["margin"])
    return f"{step['margin']}$ {step['command']}\n{printed * bool(step['shown'])}"


if __name__ == "__main__":
    for page in PAGES:
        with TemporaryDirectory() as folder, chdir(folder):
            run("sklearn-wauc demo --save .")
            page.write_text(STEP.sub(with_output, page.read_text("utf-8")), "utf-8")
