"""What any release saved opens, whole, in this one."""

import json
from importlib.util import find_spec

import numpy as np
import pytest
import skops.io
from make_model_files import FOLDER, ROWS, X, outcomes, record_of, y
from numpy.testing import assert_allclose

from sklearn_wauc.cli import main
from sklearn_wauc.persistence import load_model
from sklearn_wauc.persistence._trusted import TRUSTED

RECORDED = sorted(path.with_suffix("") for path in FOLDER.glob("*/*.*.json"))


def short(path):
    return f"{path.parent.name}/{path.name}"


# A pipeline holds only its steps, in every scikit-learn.
@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator Pipeline")
@pytest.mark.parametrize("path", RECORDED, ids=short)
def test_stored_file_computes_what_it_did(path):
    if path.stem == "networks" and not find_spec("torch"):
        pytest.skip("Networks need torch.")
    found, expected = outcomes(path), json.loads(record_of(path).read_text())
    assert found.keys() == expected.keys()
    tolerance = 1e-5 if path.stem == "networks" else 1e-9
    for name, value in expected.items():
        if isinstance(value, str):
            assert found[name] == value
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


def test_every_name_of_ours_is_in_a_stored_file():
    files = FOLDER.glob("*/*.wauc")
    held = {name for f in files for name in skops.io.get_untrusted_types(file=f)}
    assert {name for name in TRUSTED if name.startswith("sklearn_wauc.")} <= held
