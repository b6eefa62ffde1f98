"""Free text, vectors and embedders, with no model to download."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC, AutoBagAUC, AutoSetAUC, encode_bags
from sklearn_wauc._core.data import Layout, RowSet, Terms, Views
from sklearn_wauc._core.protocols import Comparison
from sklearn_wauc._engine import Problem
from sklearn_wauc._members import text as members
from sklearn_wauc._tables.text import _counts
from sklearn_wauc.cli import main
from sklearn_wauc.inspection import word_contributions
from sklearn_wauc.persistence import load_model, save_model
from sklearn_wauc.preprocessing import TableEncoder

WORDS = np.array(
    [
        "".join(w)
        for w in np.random.default_rng(0).choice([*"abcdefghijklmnop"], (400, 6))
    ]
)


def notes(n, seed):
    """Texts of six topics, each with 40 words of its own. The first is positive."""
    rng = np.random.default_rng(seed)
    topics = rng.integers(6, size=n)
    own, common = (
        40 * topics[:, None] + rng.integers(40, size=(n, 4)),
        rng.integers(400, size=(n, 5)),
    )
    texts = [" ".join(WORDS[row]) for row in np.c_[own, common]]
    return pd.DataFrame({"note": texts}), topics == 0


def few_positives(truth, count=5):
    return 1 * (truth & (truth.cumsum() <= count))


TRAIN, TRUTH = notes(500, 0)
NEW, NEW_TRUTH = notes(400, 1)


class Topics(TransformerMixin, BaseEstimator):
    """An embedder that knows each word's topic, and notes what it is asked."""

    asked = []

    def fit(self, texts, y=None):
        return self

    def transform(self, texts):
        Topics.asked += texts
        counts = CountVectorizer(vocabulary=sorted(WORDS)).transform(texts).toarray()
        return counts @ np.eye(10)[np.argsort(WORDS) // 40]


def auc_of(model, table=NEW):
    return roc_auc_score(NEW_TRUTH, model.decision_function(table))


def test_text_alone_gets_only_its_own_members():
    model = AutoAUC().fit(TRAIN, few_positives(TRUTH))
    assert model.members_[0] == "ngrams"
    assert model.weights_[0] > 0.85
    dense = AutoAUC(members=["wide", "linear", "forest", "kernel", "additive"])
    assert auc_of(model) > auc_of(dense.fit(TRAIN, few_positives(TRUTH))) + 0.03


def test_unlabeled_texts_teach_the_topics(monkeypatch):
    with_topics = auc_of(AutoAUC().fit(TRAIN, few_positives(TRUTH)))
    monkeypatch.setattr(members, "_TOPIC_SHARE", 0)
    assert with_topics > auc_of(AutoAUC().fit(TRAIN, few_positives(TRUTH))) + 0.01


def test_text_and_other_columns_both_count():
    rng = np.random.default_rng(0)
    train, new = (t.assign(size=rng.normal(size=len(t))) for t in (TRAIN, NEW))
    model = AutoAUC().fit(train, TRUTH | (train["size"] > 1))
    assert model.score(new, NEW_TRUTH | (new["size"] > 1)) > 0.93


def test_a_column_of_names_does_not_drown_the_text():
    rng = np.random.default_rng(0)
    train, new = (
        t.assign(author=[" ".join(p) for p in rng.choice(WORDS[-25:], (len(t), 2))])
        for t in (TRAIN, NEW)
    )
    y = few_positives(TRUTH, 10)
    model, alone = AutoAUC().fit(train, y), AutoAUC().fit(TRAIN["note"], y)
    assert model.members_.count("ngrams") == 2
    assert auc_of(model, new) > auc_of(alone, list(NEW["note"])) - 0.02


def test_a_word_gets_no_credit_for_its_length():
    longer = TRAIN.assign(note=TRAIN["note"] + np.where(TRUTH, " and so on", ""))
    (effects,) = word_contributions(
        AutoAUC().fit(longer, TRUTH), [{"note": "z" * 30}], "note"
    )
    assert effects == {"z" * 30: 0}


def test_a_vector_of_several_units():
    wide = np.r_[np.ones(9), 1000]
    train, new = (t.map(lambda v: v * wide) for t in map(vectors_of, (TRAIN, NEW)))
    assert auc_of(AutoAUC().fit(train, few_positives(TRUTH)), new) > 0.97


def test_vectors_as_they_get_written():
    vectors = np.random.default_rng(0).normal(size=(30, 12)).astype("f4")
    expected = TableEncoder().fit_transform(pd.DataFrame({"v": list(vectors)}))
    for spell in str, lambda v: str(list(v)), lambda v: str(tuple(v.tolist())):
        table = pd.DataFrame({"v": list(map(spell, vectors))})
        assert_allclose(TableEncoder().fit_transform(table), expected, atol=1e-5)
    with pytest.raises(ValueError, match="cut short"):
        TableEncoder().fit(pd.DataFrame({"v": [str(np.arange(2000.0))]}))


def test_a_matrix_of_tfidf_weights_is_known_for_text():
    words = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4)).fit(TRAIN["note"])
    model = AutoAUC().fit(words.transform(TRAIN["note"]), TRUTH)
    assert model.members_ == ["ngrams"]
    assert auc_of(model, words.transform(NEW["note"])) > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_counting_by_distinct_words_equals_counting_each_text(seed):
    rng = np.random.default_rng(seed)
    texts = [
        "".join(rng.choice([*"ab c\u00e9- "], rng.integers(12))) for _ in range(40)
    ]
    found, counter = _counts("characters", texts)
    plain = CountVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), vocabulary=counter.vocabulary_
    )
    assert_allclose(found.toarray(), plain.transform(texts).toarray())


def test_the_vectors_member_scores_new_rows_as_it_did_in_training():
    X = np.random.default_rng(0).normal(size=(60, 10))
    sets = [RowSet(np.flatnonzero((X[:, 0] > 1) == k)) for k in (0, 1)]
    whole = Comparison(sets, Terms.of(2, [(1.0, 1, 0)]))
    problem = Problem(None, Views(X, {}), False, whole, (-1, 1), [], Layout())
    fit, scores = members.Vectors().given(problem, 0).fit_and_score(whole)
    assert_allclose(fit.score(Views(X, {})), scores, atol=1e-4)


def test_an_embedder_adds_a_member_and_sees_each_text_once():
    Topics.asked = []
    twice, y = pd.concat([TRAIN, TRAIN]), np.tile(few_positives(TRUTH), 2)
    model = AutoAUC(embedder=Topics()).fit(twice, y)
    model.decision_function(TRAIN)
    assert sorted(Topics.asked) == sorted({*TRAIN["note"]})
    assert model.members_[:2] == ["vectors", "ngrams"]
    assert auc_of(model) > max(auc_of(AutoAUC().fit(twice, y)) + 0.01, 0.98)
    scores = model.decision_function(NEW)
    assert_allclose(model.decision_function(NEW[7:8]), scores[7:8], atol=1e-6)
    assert np.isfinite(model.decision_function([{"note": None}])).all()


def test_bags_and_sets_take_an_embedder():
    bags = np.arange(len(TRUTH)) // 3
    y = encode_bags(np.isin(bags, bags[TRUTH]), bags)
    assert auc_of(AutoBagAUC(embedder=Topics()).fit(TRAIN, y)) > 0.95
    sets = np.random.default_rng(0).binomial(2, 0.3 + 0.5 * TRUTH)
    assert auc_of(AutoSetAUC(embedder=Topics()).fit(TRAIN, sets)) > 0.95


@pytest.mark.parametrize("X", [np.eye(30), pd.DataFrame({"x": np.arange(30) / 7})])
def test_an_embedder_with_no_text_is_refused(X):
    with pytest.raises(ValueError, match="embedder.*text"):
        AutoAUC(embedder=Topics()).fit(X, np.arange(30) % 2)


def vectors_of(table):
    return pd.DataFrame({"vector": list(Topics().transform(list(table["note"])))})


def test_a_column_of_vectors_in_any_form(tmp_path):
    train, new = vectors_of(TRAIN), vectors_of(NEW)
    new.loc[3, "vector"] = None
    model = AutoAUC().fit(train, few_positives(TRUTH))
    assert (model.members_, model.encoder_.kinds_) == (
        ["vectors"],
        {"vector": "vector"},
    )
    assert auc_of(model, new) > 0.98
    save_model(model, tmp_path / "model")
    arrow, lists = pa.table(new), new.map(np.ndarray.tolist, na_action="ignore")
    fixed = pl.from_arrow(arrow).cast(pl.Array(pl.Float64, 10))
    for other in arrow, pl.from_arrow(arrow), fixed, lists, lists.map(str, "ignore"):
        found = load_model(tmp_path / "model").decision_function(other)
        assert_allclose(found, model.decision_function(new))
    with pytest.raises(ValueError, match="had vectors of 10"):
        model.decision_function(pd.DataFrame({"vector": [[1.0, 2.0]]}))
    with pytest.raises(TypeError, match="not all of one length"):
        TableEncoder().fit(pd.DataFrame({"vector": [[1.0], [1.0, 2.0]]}))


def test_words_effects_are_those_of_leaving_them_out():
    model = AutoAUC(members=["ngrams"]).fit(TRAIN, TRUTH)
    text = f"{WORDS[0]}, {WORDS[50]} {WORDS[0].upper()} {WORDS[300]}"
    (effects,) = word_contributions(model, pd.DataFrame({"note": [text]}), "note")
    rows = [{"note": text}, {"note": f", {WORDS[50]} {WORDS[300]}"}]
    assert next(iter(effects)) == WORDS[0]
    assert effects[WORDS[0]] == pytest.approx(
        -np.diff(model.decision_function(rows))[0]
    )


def test_the_command_line_names_words_and_reads_vectors(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    labels = "--label", "y", "--positive", "1", "--unlabeled", "0", "--out", "model"
    y = few_positives(TRUTH, 40)
    TRAIN.assign(y=y).to_csv("notes.csv", index=False)
    vectors_of(TRAIN).assign(y=y).to_parquet("vectors.parquet")
    assert not main(["fit", "notes.csv", *labels])
    assert not main(
        [
            "score",
            "model",
            "notes.csv",
            "--top",
            "5",
            "--reasons",
            "1",
            "--out",
            "top.csv",
        ]
    )
    for reason in pd.read_csv("top.csv")["reason_1"]:
        assert reason.startswith('note has "')
        assert reason.split('"')[1] in WORDS[:40]
    assert not main(["fit", "vectors.parquet", *labels, "--report", "page.html"])
    assert not main(["review", "model", "vectors.parquet", "--out", "list.csv"])
    listed = pd.read_csv("list.csv")
    assert TRUTH[listed["row"][:20] - 1].mean() > 0.8
    listed.assign(verdict="yes").to_csv("list.csv", index=False)
    assert not main(["fit", "vectors.parquet", *labels, "--verdicts", "list.csv"])
    assert "Vectors: vector" in capsys.readouterr().out
