import os
import pickle
import pkgutil
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import skops.io
from make_model_files import every_kind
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

from sklearn_wauc import SAMULT, WSAUC
from sklearn_wauc.metrics import make_auc_scorer
from sklearn_wauc.persistence import load_model, save_model
from sklearn_wauc.persistence._trusted import TRUSTED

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
            y if name == "UmAUC" else pd.Series(np.where(y > 0, "yes", "no")),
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


def test_trusted_names_exist():
    for name in TRUSTED:
        if name.startswith("sklearn_wauc"):
            item = pkgutil.resolve_name(name)
            assert f"{item.__module__}.{item.__name__}" == name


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
