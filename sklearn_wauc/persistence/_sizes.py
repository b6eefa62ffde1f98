"""Refusing a small file that would expand to fill the memory."""

import re
from collections import Counter
from io import BytesIO
from zipfile import ZipFile

LEAST_LIMIT, MOST_EXPANSION = 256 * 10**6, 50
_PARSED_JSON = 10  # its size in memory, over that of its text


class TooLargeError(Exception):
    """An archive is past its limit."""


def read_member(archive: ZipFile, name: str) -> bytes:
    """Unlike ``archive.read``, this inflates no more than the member declares."""
    with archive.open(name) as stream:
        return stream.read(archive.getinfo(name).file_size)


def check_size(archive: ZipFile, limit: int) -> None:
    """Count each array as often as it is used, and a sparse matrix by its contents."""
    sizes = {info.filename: info.file_size for info in archive.infolist()}
    texts = sum(size for name, size in sizes.items() if name.endswith(".json"))
    if (
        sum(info.file_size for info in archive.infolist()) + _PARSED_JSON * texts
        > limit
    ):
        raise TooLargeError
    for name in sizes:
        if name.endswith(".npz"):
            with ZipFile(BytesIO(read_member(archive, name))) as inner:
                sizes[name] = sum(info.file_size for info in inner.infolist())
    schema = (
        read_member(archive, "schema.json").decode() if "schema.json" in sizes else ""
    )
    uses = Counter(re.findall(r'"file"\s*:\s*"([^"]*)"', schema))
    if sum(size * max(uses[name], 1) for name, size in sizes.items()) > limit:
        raise TooLargeError
