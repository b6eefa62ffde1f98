"""A model file is a skops archive with one more member, a manifest."""

import copy
import json
import os
import sys
import warnings
from collections.abc import Iterable
from functools import cache
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from sklearn.utils.validation import check_is_fitted

from .. import __version__
from .._base import TABLE_NOTES
from .._labels import last_step
from .._migrations.command_line import LAST_WITH_OTHER_NOTES, upgrade
from .._names import FORMAT_VERSION, HOMES, PREFIX, STABLE_NAMES
from .._utils.extras import needs_extra
from .._utils.files import replacing
from ._sizes import LEAST_LIMIT, MOST_EXPANSION, TooLargeError, check_size, read_member
from ._trusted import TRUSTED

_MANIFEST = "sklearn_wauc.json"
_ZIP = b"PK\x03\x04"
_ARRAY_LIBRARIES = "cupy", "dask", "torch"


def save_model(
    model: Any, path: str | os.PathLike[str], *, trusted: Iterable[str] = ()
) -> None:
    """Write a fitted model to a file that :func:`load_model` opens in later releases.

    The file is first checked to load. If anything fails, an earlier file is kept.

    Parameters
    ----------
    model : estimator
        Any non-neural estimator of this package, alone or inside scikit-learn's
        pipelines and searches.
    path : str or path-like
        The file to write.
    trusted : list of str, default=()
        The full names of further classes and functions that the model holds, such
        as ``"mypackage.my_kernel"``. Loading needs the same list.
    """
    check_is_fitted(model)
    with replacing(path) as stream:
        stream.write(pack(model, trusted))


def load_model(
    path: str | os.PathLike[str],
    *,
    trusted: Iterable[str] = (),
    max_bytes: int | None = None,
) -> Any:
    """Open a file from :func:`save_model` or from ``sklearn-wauc fit``.

    Only a fixed list of types is built, so no code from the file runs.

    Parameters
    ----------
    path : str or path-like
        The file to read.
    trusted : list of str, default=()
        The full names of further classes and functions to allow. The file can call
        them, so name only your own.
    max_bytes : int, default=None
        The most that the file may expand to. By default 256 MB or 50 times its size,
        whichever is more.

    Returns
    -------
    estimator
        The fitted model. What the command line noted of its labels and ids
        stays with it, and is saved again, until it is fitted again.
    """
    model, columns = _read(path, trusted, max_bytes)
    if columns is not None:
        setattr(last_step(model), TABLE_NOTES, columns)
    return model


@cache
def _skops() -> Any:
    # skops imports every package of scikit-learn, and these would import an installed
    # torch or Dask: seconds, and 200 MB, for nothing. None makes an import fail.
    adapters = (f"sklearn.externals.array_api_compat.{n}" for n in _ARRAY_LIBRARIES)
    hidden: dict[str, Any] = dict.fromkeys({*adapters} - {*sys.modules})
    sys.modules.update(hidden)
    try:
        with needs_extra("cli", "Saving or loading a model"):
            import skops.io
    finally:
        for name in hidden:
            del sys.modules[name]
    return skops.io


def _allowed(trusted: Iterable[str]) -> list[str]:
    """Our list and the user's, with each name of ours at its present home."""
    allowed = list(TRUSTED)
    for name in trusted:
        owner, dot, method = name.rpartition(".")
        allowed.append(HOMES.get(name, HOMES.get(owner, owner) + dot + method))
        if name.startswith(PREFIX):
            try:
                resolve_name(allowed[-1])
            except (AttributeError, ImportError):
                allowed.pop()  # so that a file which holds it is not called damaged
    return allowed


def _untrusted(data: bytes, allowed: list[str]) -> list[str]:
    found = set(_skops().get_untrusted_types(data=data)) - {*allowed}
    return sorted(STABLE_NAMES.get(name, name) for name in found)


def _renamed(data: bytes, names: dict[str, str], compress: bool = False) -> bytes:
    """A copy of a skops archive that calls classes and functions by other names."""

    def rename(node: dict[str, Any]) -> dict[str, Any]:
        if name := names.get(f"{node.get('__module__')}.{node.get('__class__')}"):
            node["__module__"], _, node["__class__"] = name.rpartition(".")
        return node

    buffer, method = BytesIO(), ZIP_DEFLATED if compress else ZIP_STORED
    with ZipFile(BytesIO(data)) as old, ZipFile(buffer, "w", method) as new:
        for member in old.namelist():
            content = read_member(old, member)
            if member == "schema.json":
                content = json.dumps(json.loads(content, object_hook=rename)).encode()
            new.writestr(member, content, compresslevel=1)
    return buffer.getvalue()


def _without_cycles(model: Any) -> Any:
    """A copy whose metadata requests name their owners, in place of holding them."""
    copied: dict[int, Any] = {}
    model = copy.deepcopy(model, copied)
    for item in copied.values():
        is_request = type(item).__name__ in ("MetadataRequest", "MethodMetadataRequest")
        if is_request and not isinstance(item.owner, str):
            item.owner = type(item.owner).__name__
    return model


def pack(model: Any, trusted: Iterable[str] = ()) -> bytes:
    """A file's bytes. What the command line noted of the table goes in the manifest."""
    skops, allowed = _skops(), _allowed(trusted)
    try:
        model = _without_cycles(model)
        columns = getattr(last_step(model), "__dict__", {}).pop(TABLE_NOTES, None)
        data = skops.dumps(model)
        if not (untrusted := _untrusted(data, allowed)):
            skops.loads(data, trusted=allowed)
    except (AttributeError, ImportError, TypeError, RuntimeError) as error:
        raise ValueError(
            f"This model cannot be saved ({error}). Among its parameters, replace a "
            "pandas Index by a list, and a lambda or nested function by one that can "
            "be imported. For a network, or failing that, use pickle."
        ) from error
    if untrusted:
        raise ValueError(
            f"The model holds {untrusted}, which load_model does not trust. Pass that "
            "list as trusted= to save_model and load_model, or use pickle."
        )
    manifest = {"format": FORMAT_VERSION, "release": __version__, "columns": columns}
    buffer = BytesIO(_renamed(data, STABLE_NAMES, compress=True))
    with ZipFile(buffer, "a") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
    return buffer.getvalue()


def _refusal(path: str, untrusted: list[str], release: str) -> ValueError:
    if unknown := [n for n in untrusted if n.startswith(PREFIX) and n not in HOMES]:
        return ValueError(
            f"{path} holds {unknown}, which sklearn_wauc {__version__} does not know "
            f"as part of a model. Release {release} saved it. If that is later, "
            "upgrade. Otherwise, pass load_model the trusted= list it was saved with."
        )
    return ValueError(
        f"{path} holds {untrusted}, which could run code, so it was not opened. If "
        "they are your own, pass them to load_model as trusted=."
    )


def _read(
    path: str | os.PathLike[str],
    trusted: Iterable[str] = (),
    max_bytes: int | None = None,
) -> tuple[Any, dict[str, Any] | None]:
    """The model, and the ``columns`` that it was packed with."""
    name, skops, allowed = os.fspath(path), _skops(), _allowed(trusted)
    foreign = ValueError(
        f"{name} is not a sklearn_wauc model file. Make one with save_model or "
        "'sklearn-wauc fit'."
    )
    with Path(path).open("rb") as stream:
        if stream.read(len(_ZIP)) != _ZIP:
            raise foreign
        data = _ZIP + stream.read()
    limit = max_bytes or max(LEAST_LIMIT, MOST_EXPANSION * len(data))
    try:
        with ZipFile(BytesIO(data)) as archive:
            check_size(archive, limit)
            found = _MANIFEST in archive.namelist()
            manifest = json.loads(read_member(archive, _MANIFEST)) if found else None
        if manifest is None:
            refusal = foreign
        elif manifest["format"] > FORMAT_VERSION:
            refusal = ValueError(
                f"{name} has format version {manifest['format']}, but this release "
                f"reads only up to {FORMAT_VERSION}. Upgrade sklearn_wauc to "
                f"{manifest['release']} or later."
            )
        elif untrusted := _untrusted(data := _renamed(data, HOMES), allowed):
            refusal = _refusal(name, untrusted, manifest["release"])
        else:
            with warnings.catch_warnings():
                # A pipeline holds only its steps, in every scikit-learn.
                warnings.filterwarnings("ignore", ".*unpickle estimator Pipeline ")
                model, notes = skops.loads(data, trusted=allowed), manifest["columns"]
            if notes is not None and manifest["format"] <= LAST_WITH_OTHER_NOTES:
                return upgrade(model, notes)
            return model, notes
    except (MemoryError, Warning):
        raise
    except TooLargeError:
        raise ValueError(
            f"{name} would expand to over {limit / 1e6:,.0f} MB, the limit for "
            "a file of its size. If you trust it, raise max_bytes in load_model."
        ) from None
    except ImportError as error:
        raise ImportError(
            f"Opening {name} needs a package that is missing ({error}). Install it; "
            "the extra 'cli' has those of the command line."
        ) from error
    except Exception as error:  # damage surfaces as any error of zlib, json or skops
        raise ValueError(
            f"{name} is cut short or damaged ({str(error).strip()}). Copy it again, "
            "or save the model again."
        ) from error
    raise refusal
