"""Texts as vectors, from a sentence-transformers model or any transformer of texts."""

import os
import shlex
from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from scipy import sparse
from sklearn.base import clone

from .._core.data import slices
from .._core.types import Array
from .._utils.extras import needs_extra
from .._utils.wording import either
from .columns import Column
from .text import ONLY_NGRAMS
from .vector_cache import recall, remember

#: A fitted embedder: the "name", "revision" and "probes" of a model, or else a
#: "transformer" and a "key" for its vectors. Model files store it.
Embedder = dict[str, Any]

# A model's vectors of these are its fingerprint. The last shows where it cuts a text.
_PROBES = [
    "The parcel arrived late, and twice the price was charged.",
    "Gr\u00fc\u00dfe aus Z\u00fcrich \u0e2a\u0e27\u0e31\u0e2a\u0e14\u0e35 12345",
    " ".join(map(str, range(600))),
]
_TOLERANCE = 1e-3  # between processors, vectors differ by about 1e-6
_TEXTS_AT_ONCE = 256
_WIDEST = 4096


def fit_embedder(given: Any, texts: list[str]) -> Embedder:
    if not isinstance(given, str | os.PathLike):
        if not hasattr(given, "transform"):
            raise ValueError(
                "embedder is a loaded model, which a model file cannot hold. Pass its "
                "name, or save it and pass its folder."
            )
        return {"transformer": clone(given).fit(texts), "key": uuid4().hex}
    name = _name_of(given)
    probes = _model(name, None, may_download=True)[1]
    return {
        "given": os.fspath(given),
        "name": name,
        "revision": _revision_of(name),
        "probes": probes,
    }


def _repository_of(name: str) -> str:
    return name if "/" in name else f"sentence-transformers/{name}"


def _revision_of(name: str) -> str | None:
    """The commit of a model that was just opened by its name; ``None`` for a folder."""
    from huggingface_hub import try_to_load_from_cache

    if os.path.isabs(name):
        return None
    cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    paths = (
        try_to_load_from_cache(n, "config.json", cache)
        for n in (_repository_of(name), name)
    )
    return next(
        (Path(path).parent.name for path in paths if isinstance(path, str)), None
    )


def _name_of(given: Any) -> str:
    return os.path.abspath(given) if os.path.isdir(given) else os.fspath(given)


def _model(name: str, revision: str | None, may_download: bool) -> tuple[Any, Array]:
    """A model and its fingerprint. A folder is opened again if its files change."""
    if os.path.isabs(name) and not os.path.isdir(name):
        raise ValueError(
            f"The embedder's folder {name} is not there. Restore it, or say "
            "where it is now with "
            f"{either('set_params(embedder=...)', '--embedder')}."
        )
    files = [path for path in Path(name).rglob("*") if path.is_file()]
    stamps = [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in files]
    return _opened(name, revision, may_download, frozenset(stamps))


@lru_cache(maxsize=2)
def _opened(
    name: str, revision: str | None, may_download: bool, stamps: frozenset[Any]
) -> tuple[Any, Array]:
    with needs_extra("text", "embedder="):
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        model = SentenceTransformer(
            name,
            revision=revision,
            local_files_only=not may_download,
            trust_remote_code=False,
        )
        return model, _encode(model, _PROBES)
    except Exception as error:  # the library and the hub have many kinds of their own
        if not (may_download or os.path.isabs(name)) and isinstance(error, OSError):
            pinned = f" --revision {shlex.quote(revision)}" if revision else ""
            raise ValueError(
                f"The embedder {name!r} is not on this machine, and scoring downloads "
                "nothing. If you trust it, fetch it with: hf download "
                f"{shlex.quote(_repository_of(name))}{pinned}"
            ) from error
        cause = "it needs code of its own, which is never run"
        cause = (
            cause if "trust_remote_code" in str(error) else str(error).split("\n")[0]
        )
        raise ValueError(
            f"The embedder {name!r} cannot be opened: {cause.rstrip('.')}. Give the "
            "name or the folder of a sentence-transformers model."
        ) from error
    finally:
        if had_bars:
            logging.enable_progress_bar()


def _encode(model: Any, texts: Sequence[str]) -> Array:
    options = {"normalize_embeddings": True, "show_progress_bar": False}
    return np.asarray(model.encode(list(texts), **options), np.float32)


def embed(column: Column, embedder: Embedder, given: Any) -> Array | None:
    """Each row's vector, NaN if it has no text. ``given`` may name a moved model."""
    if ONLY_NGRAMS.get():
        return None
    (texts, places), keys = column.spellings, column.keys[0]
    texts = [text.strip() if key else "" for text, key in zip(texts, keys, strict=True)]
    wanted = sorted(
        {texts[k] for k in np.unique(places)} - {""}, key=lambda t: (len(t), t)
    )
    if "transformer" in embedder:
        transformer = embedder["transformer"]
        found = _vectors(
            wanted, embedder["key"], lambda some: _dense(transformer, some)
        )
    else:
        found = _by_model(wanted, embedder, given)
    if not found:
        return None
    blank = np.full_like(next(iter(found.values())), np.nan)
    return np.array([found.get(text, blank) for text in texts])[places]


def _by_model(texts: list[str], embedder: Embedder, given: Any) -> dict[str, Array]:
    name = embedder["name"]
    if isinstance(given, str | os.PathLike):
        is_beside = os.path.isdir(given) and not os.path.isdir(name)
        name = _name_of(given) if is_beside or str(given) != embedder["given"] else name
    revision = embedder.get("revision") if name == embedder["name"] else None
    model, probes = _model(name, revision, may_download=False)
    fitted = embedder["probes"]
    if probes.shape != fitted.shape or np.abs(probes - fitted).max() > _TOLERANCE:
        raise ValueError(
            f"The embedder {name!r} gives other vectors than it did in fitting. "
            "Restore that version of it, or fit again."
        )
    from tqdm.auto import tqdm

    def progress(batches: list[slice]) -> Any:
        return tqdm(batches, "embedding", disable=None, delay=1, leave=False)

    key = blake2b(probes.tobytes(), digest_size=16).hexdigest()
    return _vectors(texts, key, lambda some: _encode(model, some), progress, True)


def _vectors(
    texts: list[str],
    key: str,
    compute: Callable[[list[str]], Array],
    progress: Callable[[list[slice]], Any] = iter,
    may_store: bool = False,
) -> dict[str, Array]:
    found = recall(key, texts, may_store)
    missing = [text for text in texts if text not in found]
    for batch in (
        progress(list(slices(len(missing), _TEXTS_AT_ONCE))) if missing else ()
    ):
        new = dict(zip(missing[batch], compute(missing[batch]), strict=True))
        remember(key, new, may_store)
        found |= new
    return found


def _dense(transformer: Any, texts: list[str]) -> Array:
    vectors = transformer.transform(texts)
    if np.ndim(vectors) != 2 or np.shape(vectors)[1] > _WIDEST:
        raise ValueError(
            f"The embedder must give a row of at most {_WIDEST:,} numbers for each "
            f"text, but its result has the shape {np.shape(vectors)}. Add a step such "
            "as TruncatedSVD."
        )
    return np.asarray(
        vectors.toarray() if sparse.issparse(vectors) else vectors, np.float32
    )
