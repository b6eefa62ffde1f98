"""What any release saved opens, whole, in this one."""

import json
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from make_model_files import FOLDER, ROWS, TABLE, X, names_in, outcomes, record_of, y
from numpy.testing import assert_allclose

from sklearn_wauc import batch
from sklearn_wauc._names import HOMES
from sklearn_wauc.cli import main
from sklearn_wauc.persistence import load_model

# A pipeline holds only its steps, in every scikit-learn.
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator Pipeline")

SINGLE_PRECISION = (
    "networks",
    "blends",
    "groups",
    "large",
    "directions",
    "moved",
    "events",
    "novelty",
    "trees",
    "bags_with_members",
)
RENAMED = {"AUCInterval": "Interval"}
RECORDED = sorted(path.with_suffix("") for path in FOLDER.glob("*/*.*.json"))


def short(path):
    return f"{path.parent.name}/{path.name}"


@pytest.mark.parametrize("path", RECORDED, ids=short)
def test_stored_file_computes_what_it_did(path):
    if path.stem == "networks" and not find_spec("torch"):
        pytest.skip("Networks need torch.")
    found, expected = outcomes(path), json.loads(record_of(path).read_text())
    assert found.keys() == expected.keys()
    tolerance = 1e-5 if path.stem in SINGLE_PRECISION else 1e-9
    for name, value in expected.items():
        if isinstance(value, str):
            assert found[name] == RENAMED.get(value, value)
        else:
            assert_allclose(found[name], value, tolerance, tolerance, err_msg=name)


def test_first_stored_files_give_the_same_scores(capsys):
    folder = FOLDER / "format_1"
    expected = json.loads((folder / "scores.json").read_text())
    for name, model in load_model(folder / "estimators.wauc").steps:
        assert_allclose(model.decision_function(X[:5]), expected.pop(name))
        if hasattr(model, "partial_fit"):
            assert model.partial_fit(X, y).score(X, y) > 0.9
    assert main(["score", str(folder / "fit.wauc"), str(ROWS)]) == 0
    found = np.loadtxt(capsys.readouterr().out.splitlines()[1:6], delimiter=",")
    assert_allclose(found, np.c_[range(5), expected.pop("fit")])
    assert not expected


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*/fit*.wauc")), ids=short)
def test_command_line_scores_with_its_stored_files(path, capsys):
    assert main(["score", str(path), str(ROWS)]) == 0
    found = np.loadtxt(capsys.readouterr().out.splitlines()[1:], delimiter=",")
    assert_allclose(found[:, 1], load_model(path).decision_function(TABLE))


def test_every_name_in_the_table_is_in_a_stored_file():
    files = [*FOLDER.glob("*/*.wauc"), *FOLDER.glob("*/*.pickle")]
    files = [path for path in files if path.stem != "networks" or find_spec("torch")]
    assert not HOMES.keys() - {name for path in files for name in names_in(path)}


def test_every_stored_file_has_a_record():
    stored = {p for p in FOLDER.glob("*/*") if p.suffix not in (".json", ".csv")}
    first = {FOLDER / "format_1" / name for name in ("estimators.wauc", "fit.wauc")}
    assert stored - first == {*RECORDED}


def test_a_stored_calibrator_gives_the_probabilities_of_its_release():
    model = load_model(FOLDER / "format_2" / "models.wauc")["CalibratedRanker"]
    released = [0.044780748796892096, 0.002455041184087366, 0.9901615578644374]
    assert_allclose(model.predict_proba(X[:3])[:, 1], released, 1e-9)


def test_a_stored_blend_from_the_command_line_is_the_estimator_itself():
    model = load_model(FOLDER / "format_3" / "fit.wauc")
    assert (type(model).__name__, model.cv) == ("AutoAUC", "auto")
    assert list(model.encoder_.kinds_) == model.feature_names_in_.tolist()


def test_a_file_of_format_2_gives_the_probabilities_that_it_gave():
    folder = FOLDER.parent / "format_2_probabilities"
    (found,) = batch.score(folder / "model", folder / "rows.csv", probability=True)
    expected = pd.read_csv(folder / "expected.csv")
    assert_allclose(found["probability"], expected["probability"], atol=1e-6)
