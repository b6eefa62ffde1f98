import inspect
import os
import pickle
import pkgutil
import subprocess
import sys
from importlib import import_module
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import skops.io
from make_model_files import FOLDER, every_kind, names_in
from marks import on_noise
from numpy.testing import assert_allclose
from oracles import make_problem
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_wauc import SAMULT, WSAUC, _names, encode_labels
from sklearn_wauc._core.data.moments import Size
from sklearn_wauc.datasets import hide_labels
from sklearn_wauc.metrics import make_auc_scorer
from sklearn_wauc.persistence import load_model, save_model

X, y = make_problem(0, shift=3)
X = X.clip(0)  # so that it also serves as interactions


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


@on_noise
@pytest.mark.parametrize("name", every_kind())
@pytest.mark.parametrize("data", ["codes", "booleans, sparse", "words, frame"])
def test_model_comes_back_whole(path, name, data):
    rows, labels = {
        "codes": (X, y),
        "booleans, sparse": (sparse.csr_array(X), y > 0),
        "words, frame": (
            pd.DataFrame(X, columns=list("abcd")),
            y
            if name in ("UmAUC", "AutoSetAUC")
            else pd.Series(np.where(y > 0, "yes", "no")),
        ),
    }[data]
    model = every_kind()[name].fit(rows, labels)
    save_model(model, path)
    loaded = load_model(path)
    assert vars(loaded).keys() == vars(model).keys()
    if hasattr(model, "partial_fit"):
        model.partial_fit(rows, labels)
        loaded.partial_fit(rows, labels)
    assert_allclose(
        loaded.decision_function(rows), model.decision_function(rows), atol=1e-12
    )
    assert loaded.score(rows, labels) == pytest.approx(model.score(rows, labels))


@pytest.mark.parametrize(
    ("cls", "options"),
    [
        (GridSearchCV, {"cv": StratifiedKFold(2)}),
        (GridSearchCV, {"cv": RepeatedStratifiedKFold(n_splits=2, n_repeats=1)}),
        (GridSearchCV, {"cv": 2, "scoring": make_auc_scorer()}),
        (HalvingGridSearchCV, {"cv": 2, "min_resources": len(y)}),
    ],
)
def test_search_over_a_pipeline(path, cls, options):
    steps = make_pipeline(StandardScaler(), SAMULT())
    search = cls(steps, {"samult__alpha": ["auto", 1]}, **options)
    save_model(search.fit(X, y), path)
    assert load_model(path).score(X, y) == search.score(X, y)


LOAD_FIRST = """
import sys
from sklearn_wauc.persistence import load_model
print(type(load_model(sys.argv[1])).__name__)
print(sorted({"dask", "torch"} & set(sys.modules)), None in sys.modules.values())
"""


def test_loading_in_a_new_process_imports_no_array_library_and_hides_none(path):
    save_model(SAMULT().fit(X, y), path)
    done = subprocess.run([sys.executable, "-c", LOAD_FIRST, path], capture_output=True)
    assert done.stdout.split() == [b"SAMULT", b"[]", b"False"], done.stderr


def test_each_home_is_where_the_item_is_defined():
    for home in _names.HOMES.values():
        item = pkgutil.resolve_name(home)
        assert f"{item.__module__}.{item.__name__}" == home


def test_files_hold_stable_names_and_leave_data_alone(path):
    model = SAMULT().partial_fit(X, y)
    model.note_ = {"__module__": Size.__module__, "__class__": "Size"}
    save_model(model, path)
    ours = {name for name in names_in(path) if name.startswith("sklearn_wauc")}
    assert {"sklearn_wauc.SAMULT", "sklearn_wauc.Moments"} <= ours
    assert ours <= {*_names.STABLE_NAMES.values()}
    assert load_model(path).note_ == model.note_


@pytest.mark.parametrize("home", ["", "_labels.", "_labels.codes."])
def test_trusted_takes_stable_former_and_present_names(path, home):
    model, trusted = SAMULT().fit(X, y), [f"sklearn_wauc.{home}encode_labels"]
    model.held_ = encode_labels
    save_model(model, path, trusted=trusted)
    assert load_model(path, trusted=trusted).held_ is encode_labels
    with pytest.raises(ValueError, match="sklearn_wauc.encode_labels.*trusted="):
        load_model(path)


def test_trusted_takes_a_method_at_a_former_home(path):
    model = WSAUC(kernel="rbf").fit(X, y)
    model.held_ = model._landmarks_.__call__
    trusted = ["sklearn_wauc._kernels._Landmarks.__call__"]
    save_model(model, path, trusted=trusted)
    assert_allclose(load_model(path, trusted=trusted).held_(X), model.held_(X))


def test_name_outside_the_table_opens_once_trusted(path):
    model, name = SAMULT().fit(X, y), f"{hide_labels.__module__}.hide_labels"
    model.held_ = hide_labels
    save_model(model, path, trusted=[name])
    with pytest.raises(ValueError, match=f"{name}.*does not know.*trusted="):
        load_model(path)
    assert load_model(path, trusted=[name]).held_ is hide_labels


@pytest.mark.parametrize("name", ["sklearn_wauc.Later", "sklearn_wauc._later.Later"])
def test_name_from_a_later_release_is_reported(path, monkeypatch, name):
    with monkeypatch.context() as later:
        later.setitem(_names.STABLE_NAMES, _names.HOMES["sklearn_wauc.SAMULT"], name)
        later.setattr("sklearn_wauc.persistence._archive.__version__", "7.0")
        save_model(SAMULT().fit(X, y), path)
    for trusted in [], [name]:
        with pytest.raises(ValueError, match=f"{name}.*does not know.*7.0.*upgrade"):
            load_model(path, trusted=trusted)


UNPICKLE_FIRST = """
import pickle, sys
for path in sys.argv[1:]:
    with open(path, "rb") as stream:
        pickle.load(stream)
"""


def test_old_pickles_open_before_the_package_is_imported():
    files = [FOLDER / "format_1" / f"{n}.pickle" for n in ("streams", "references")]
    command = [sys.executable, "-W", "error", "-c", UNPICKLE_FIRST, *files]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_import_hook_answers_only_for_what_moved():
    with pytest.raises(ModuleNotFoundError):
        import_module("sklearn_wauc._never_there")
    for name in "sklearn_wauc._kernels", "sklearn_wauc._labels":
        assert not hasattr(import_module(name), "never_there")
    assert "import" in inspect.getsource(import_module("sklearn_wauc._labels"))


def linear(a, b):
    return a @ b.T


def test_own_function_must_be_trusted(path):
    model, name = WSAUC(kernel=linear).fit(X, y), f"{__name__}.linear"
    with pytest.raises(ValueError, match=f"{name}.*trusted="):
        save_model(model, path)
    assert not os.listdir(path.parent)
    save_model(model, path, trusted=[name])
    with pytest.raises(ValueError, match=f"{name}.*could run code"):
        load_model(path)
    assert load_model(path, trusted=[name]).score(X, y) == model.score(X, y)


def test_what_could_not_be_loaded_is_not_saved(path):
    with pytest.raises(NotFittedError):
        save_model(WSAUC(), path)
    model = WSAUC(kernel=lambda a, b: a @ b.T).fit(X, y)
    with pytest.raises(ValueError, match="cannot be saved.*lambda"):
        save_model(model, path, trusted=[f"{__name__}.<lambda>"])


def test_truncated_foreign_and_newer_files(path):
    model = SAMULT().fit(X, y)
    for foreign in b"", pickle.dumps(model), skops.io.dumps(model):
        path.write_bytes(foreign)
        with pytest.raises(ValueError, match="not a sklearn_wauc model"):
            load_model(path)
    with ZipFile(path, "a") as archive:
        archive.writestr("sklearn_wauc.json", '{"format": 99, "release": "7.0"}')
    with pytest.raises(ValueError, match="version 99.*Upgrade sklearn_wauc to 7.0"):
        load_model(path)
    save_model(model, path)
    whole = path.read_bytes()
    cut = [whole[:length] for length in range(10, len(whole), 97)]
    for damaged in [*cut, whole[:60] + bytes(20) + whole[80:]]:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="cut short or damaged"):
            load_model(path)
