"""What is saved of a default estimator holds no id, rare text or row of its table."""

import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import sklearn_wauc as wauc
from sklearn_wauc._core.data.centres import centres_of, shared_values
from sklearn_wauc.persistence import save_model

RNG, N = np.random.default_rng(0), 300
BAGS = np.arange(N) // 6
TRUTH = np.resize([1, -1, -1], 50)[BAGS]
NUMBERS = RNG.normal(size=(N, 4)) + TRUTH[:, None] / 2
NUMBERS[7, 0] = 1234.5678
WORDS = RNG.choice(
    ["parcel", "came", "today", "late", "broken", "fine", "order", "driver"], (N, 8)
)
TABLE = pd.DataFrame(NUMBERS, columns=[*"abcd"]).assign(
    patient_id=[f"zqmarked{k}" for k in BAGS],
    town=["Zqmarkedville"] * 2 + ["Bern", "Basel"] * 149,
    note=[" ".join(w) + " call Zqmarked" * (k in (5, 99)) for k, w in enumerate(WORDS)],
)
BAGGED = pd.DataFrame({"label": TRUTH, "id": TABLE["patient_id"]})
ON_TABLES = ["AutoAUC", "AutoBagAUC", "AutoSetAUC", "CalibratedRanker", "OneVsRestAUC"]
ON_MATRICES = [
    "AutoAUC",
    "WSAUC",
    "SAMULT",
    "SAMULTCV",
    "SAMPURA",
    "PNUAUC",
    "PartialAUC",
    "AdversarialAUC",
    "UmAUC",
    "MultiInstanceAUC",
    "BoostedAUC",
    "SOLA",
    "SPAM",
    "OnePassAUC",
]


def saved_bytes(model, path):
    """The pickle, and every member of the model file."""
    save_model(model, path)
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        return pickle.dumps(model) + b"".join(map(archive.read, archive.namelist()))


@pytest.mark.parametrize(
    ("name", "X"),
    [pytest.param(n, TABLE, id=f"{n}, table") for n in ON_TABLES]
    + [pytest.param(n, NUMBERS, id=n) for n in ON_MATRICES],
)
def test_no_marked_id_text_or_value_is_saved(tmp_path, name, X):
    y = BAGGED if name in ("AutoBagAUC", "MultiInstanceAUC") else TRUTH
    saved = saved_bytes(getattr(wauc, name)().fit(X, y), tmp_path / "model")
    for encoding in "utf-8", "utf-32-le":
        assert "zqmar".encode(encoding) not in saved.lower()
    assert b"1234.5678" not in saved
    # A column's median is one row's value, and is all that may be found.
    assert sum(value.tobytes() in saved for value in NUMBERS.ravel()) <= 4


def test_the_search_finds_the_rows_of_a_model_that_is_made_of_them(tmp_path):
    saved = saved_bytes(wauc.WSAUC(kernel="rbf").fit(NUMBERS, TRUTH), tmp_path / "m")
    assert sum(value.tobytes() in saved for value in NUMBERS.ravel()) > N


@pytest.mark.parametrize("member", ["kernel", "vectors"])
def test_no_landmark_is_a_row(member):
    X = RNG.normal(size=(N, 12))
    blend = wauc.AutoAUC(members=[member]).fit(X, TRUTH)._blend_
    fit = blend.parts[0].fit
    rows = blend.views(X).normal * fit.stretch if member == "kernel" else X
    assert cdist(fit.landmarks, rows).min() > 0.05 * np.median(cdist(rows, rows))


@pytest.mark.parametrize("n", [1, 5, 6, 100])
def test_each_row_is_in_one_centre_of_at_least_three(n):
    shares = centres_of(np.eye(n))
    assert ((shares > 0).sum(axis=0) == 1).all()
    assert shares.max() <= max(1 / 3, 1 / n) + 1e-12


@pytest.mark.parametrize("seed", range(20))
def test_shared_values_keep_the_total_and_the_order_and_no_rare_value(seed):
    rng = np.random.default_rng(seed)
    values, counts = np.sort(rng.normal(size=30)), rng.choice([1.0, 1, 1, 2, 9], 30)
    merged, totals = shared_values(values, counts)
    assert merged @ totals == pytest.approx(values @ counts)
    assert (np.diff(merged) > 0).all()
    assert not np.isin(values[counts < 3], merged[totals >= 3]).any()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n_folds", [2, 5])
def test_split_bags_are_refused_without_their_ids_and_renumbered_ones_are_not(
    seed, n_folds
):
    rng = np.random.default_rng(seed)

    def bags():
        rows = [
            rng.normal(size=(10, 3)) + 2 * rng.normal(size=3) + (k < 30)
            for k in range(60)
        ]
        return wauc.stack_bags(rows, [1] * 30 + [-1] * 30)

    (X, y), is_tested = bags(), rng.random(600) < 1 / n_folds
    model = wauc.MultiInstanceAUC().fit(X[~is_tested], y[~is_tested])
    with pytest.raises(ValueError, match="BagKFold"):
        model.score(X[is_tested], y[is_tested])
    assert model.fit(X, y).score(*bags()) > 0.5
    assert model.score(X, y) > 0.5
