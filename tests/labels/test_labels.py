import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import DataConversionWarning

from sklearn_wauc import SAMULT, LabelConventionWarning, encode_labels
from sklearn_wauc.datasets import hide_labels, make_gaussian_ranking

X = np.array([[3.0], [0.0], [2.0], [4.0]])


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([1.0, -1.0, 0.0, 1.0], [-1, 1]),
        (np.array([1, -1, 0, 1], dtype=object), [-1, 1]),
        (np.array([1, 0, 0, 1], dtype=np.uint8), [0, 1]),
        (pd.Series([1, -1, 0, 1], dtype="Int64"), [-1, 1]),
        (pd.Series([1, -1, 0, 1], dtype="category"), [-1, 1]),
        (pd.Series([True, False, False, True], dtype="boolean"), [False, True]),
        (pd.Series(["b", "a", "a", "b"], dtype="string"), ["a", "b"]),
        (pl.Series([1, -1, 0, 1]), [-1, 1]),
        (pl.Series(["b", "a", "a", "b"]), ["a", "b"]),
        ([257, 1, 1, 257], [1, 257]),
        ([0.5, 0, 0, 0.5], [0, 0.5]),
    ],
)
def test_accepted_labels(y, classes):
    model = SAMULT().fit(X, y)
    assert model.classes_.tolist() == classes
    assert model.predict([[-5], [9]]).tolist() == classes


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (
            [1, 2, 3, 1],
            r"Only binary classification is supported\..*\[1, 2, 3\].*encode_",
        ),
        ([0.1, 0.2, 0.3, 1], "continuous"),
        (["a", "b", "c", "a"], "Only binary"),
        ([1, None, 0, 1], "missing values.*row 1"),
        (["a", np.nan, "a", "a"], "missing values"),
        (["a", "", "a", " "], "missing values"),
        (np.array(["a", "", "a", "a"]), "missing values"),
        (np.ma.masked_equal([1, 0, -1, 1], 0), "missing values"),
        (pd.Series([1, None, 0, 1], dtype="Int64"), "missing values"),
        (pd.Series([True, None, False, True], dtype="boolean"), "missing values"),
        (pd.Series(["a", None, "b", "a"], dtype="string"), "missing values"),
        (pl.Series(["a", None, "b", "a"]), "missing values"),
        (["+1", "-1", "-1", "+1"], "numbers written as text"),
        (np.array([b"1", b"0", b"0", b"1"]), "numbers written as text"),
        ([1, "a", 1, "a"], "mixes text"),
        ([1, np.inf, 1, 1], "infinity"),
        (np.ones((4, 2)), "1d array"),
    ],
)
def test_refused_labels(y, message):
    with pytest.raises(ValueError, match=message):
        SAMULT().fit(X, y)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, pd.NaT, "", "  "])
def test_none_matches_any_missing_value(missing):
    y = ["yes", missing, "no", 7, float("nan")]
    codes = encode_labels(y, positive=["yes", 7], negative="no", unlabeled=None)
    assert codes.tolist() == [1, 0, -1, 1, 0]


def test_encode_labels_on_numbers_with_gaps():
    y = pd.Series([1, None, 0], dtype="Int64")
    assert encode_labels(y, positive=1, negative=0, unlabeled=None).tolist() == [
        1,
        0,
        -1,
    ]


def test_encode_labels_needs_exactly_one_meaning_per_value():
    with pytest.raises(ValueError, match=r"no meaning given: \['Yes', None\]"):
        encode_labels(["yes", "Yes", None], positive="yes")
    with pytest.raises(ValueError, match="no meaning given"):
        encode_labels(["1", "0"], positive=1, negative=0)
    with pytest.raises(ValueError, match="two meanings"):
        encode_labels(["a"], positive="a", negative=["a"])


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_scikit_learn_code_is_noticed(method):
    rows, y = make_gaussian_ranking(1000, random_state=0)
    swapped = np.where(hide_labels(y, keep=0.2, random_state=0) == 0, -1, y > 0)
    with pytest.warns(LabelConventionWarning, match="encode_labels") as caught:
        getattr(SAMULT(), method)(rows, swapped)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("auc", [0.5, 0.9])
def test_right_code_raises_no_alarm(auc, recwarn):
    for seed in range(50):
        rows, y = make_gaussian_ranking(200, 50, auc=auc, random_state=seed)
        SAMULT(alpha=1).fit(rows, hide_labels(y, keep=0.3, random_state=seed))
    assert not recwarn


@pytest.mark.parametrize("frame", [False, True])
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_declared_order_is_never_inverted(library, frame):
    words, order = ["high", "low", "low", "high"], ["low", "high"]
    y = {
        "pandas": pd.Series(pd.Categorical(words, order, ordered=True)),
        "polars": pl.Series(words, dtype=pl.Enum(order)),
    }[library]
    assert encode_labels(y, positive="high", negative="low").tolist() == [1, -1, -1, 1]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataConversionWarning)
        with pytest.raises(ValueError, match="sort as.*'high', 'low'.*encode_labels"):
            SAMULT().fit(X, y.to_frame() if frame else y)
