"""A real sentence-transformers model, which the first run downloads."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_wauc import AutoAUC
from sklearn_wauc._tables import embedding, vector_cache
from sklearn_wauc.cli import main
from sklearn_wauc.persistence import load_model, save_model

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("embedder")]

NAME = "sentence-transformers/all-MiniLM-L6-v2"
FORMS = "I saw a {} today", "The {} was there again", "What about that {}?"
ANIMALS = ["dog", "cat", "horse", "sheep", "rabbit", "tiger"]
THINGS = ["chair", "table", "lamp", "spoon", "truck", "window", "hammer", "pencil"]
TABLE = pd.DataFrame({"note": [f.format(w) for w in ANIMALS + THINGS for f in FORMS]})
Y = np.where(np.arange(len(TABLE)) < 3 * len(ANIMALS), 1, -1)
NEW = pd.DataFrame(
    {"note": ["a goat", "a wolf", "a puppy", "a sofa", "a fork", "a door"]}
)


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKLEARN_WAUC_CACHE", str(tmp_path / "cache"))
    vector_cache._IN_MEMORY.clear()
    return pytest.importorskip("sentence_transformers")


def test_it_ranks_unseen_words_and_saves_no_weights(tmp_path):
    model = AutoAUC(embedder=NAME).fit(TABLE, Y)
    scores = model.decision_function(NEW)
    assert scores[:3].min() > scores[3:].max()
    save_model(model, "model")
    assert (tmp_path / "model").stat().st_size < 500_000
    assert_allclose(load_model("model").decision_function(NEW[::-1]), scores[::-1])


def test_a_later_process_embeds_no_text_again(monkeypatch):
    TABLE.assign(y=Y * (np.arange(len(Y)) % 3 > 0)).to_csv("notes.csv", index=False)
    labels = "--label", "y", "--positive", "1", "--negative", "-1", "--unlabeled", "0"
    fit = ["fit", "notes.csv", *labels, "--embedder", NAME, "--out", "model"]
    assert not main(fit)
    vector_cache._IN_MEMORY.clear()
    monkeypatch.setattr(embedding, "_encode", None)
    assert not main(
        ["review", "model", "notes.csv", "--count", "5", "--out", "list.csv"]
    )
    assert not main(fit)


def test_a_missing_or_changed_embedder_is_refused(library, tmp_path):
    embedder = library.SentenceTransformer(NAME)
    embedder.save("folder")
    model = AutoAUC(embedder="folder").fit(TABLE, Y)
    scores = model.decision_function(NEW)
    shutil.move("folder", "moved")
    with pytest.raises(ValueError, match="folder.* is not there"):
        model.decision_function(NEW)
    assert_allclose(model.set_params(embedder="moved").decision_function(NEW), scores)
    embedder.max_seq_length = 64
    embedder.save("moved")
    with pytest.raises(ValueError, match="other vectors than it did"):
        model.decision_function(NEW)


def test_a_models_own_code_is_not_run(library, tmp_path):
    library.SentenceTransformer(NAME).save("folder")
    listing = tmp_path / "folder" / "modules.json"
    modules = json.loads(listing.read_text())
    modules[-1]["type"] = "own.Step"
    listing.write_text(json.dumps(modules))
    (tmp_path / "folder" / "own.py").write_text("open('was_run', 'w').close()")
    with pytest.raises(ValueError, match="code of its own"):
        AutoAUC(embedder="folder").fit(TABLE, Y)
    assert not (tmp_path / "was_run").exists()


def test_no_vector_goes_to_disk_unasked(tmp_path, monkeypatch):
    monkeypatch.delenv("SKLEARN_WAUC_CACHE")
    monkeypatch.setattr("diskcache.Cache", None)
    AutoAUC(embedder=NAME).fit(TABLE, Y).decision_function(NEW)
    assert not list(tmp_path.iterdir())


def test_scoring_keeps_to_the_revision_and_downloads_nothing(library, monkeypatch):
    model, asked = AutoAUC(embedder=NAME).fit(TABLE, Y), []
    revision, real = model.encoder_._embedder_["revision"], library.SentenceTransformer
    assert len(revision) == 40
    embedding._opened.cache_clear()
    monkeypatch.setattr(
        library, "SentenceTransformer", lambda *a, **k: asked.append(k) or real(*a, **k)
    )
    model.decision_function(NEW)
    assert (asked[0]["revision"], asked[0]["local_files_only"]) == (revision, True)
    model.encoder_._embedder_["revision"] = "0" * 40
    with pytest.raises(ValueError, match=f"hf download {NAME} --revision 0000"):
        model.decision_function(NEW)
