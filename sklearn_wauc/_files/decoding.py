"""Turning a file's bytes into text."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import Any

import chardet

from .messages import note, quoted
from .table import FORMATS

_STRETCH = 1 << 22  # bytes
_UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"
#: No Western word has four accented letters in a row.
_OTHER_SCRIPT = re.compile(rb"([\x80-\xff])(?!\1)[\x80-\xff]{3}")


def stretches(
    raw: Any, source: str, encoding: str | None, may_be_unicode: bool
) -> Iterator[str]:
    """The text, a piece at a time. Until a byte is not ASCII, any encoding will do.

    With ``may_be_unicode``, the ``encoding`` is only for a file that is not.
    """
    stream = io.BufferedReader(raw)
    decoder, lines = None, io.IncrementalNewlineDecoder(None, translate=True)
    while data := stream.read(_STRETCH) + stream.readline(_STRETCH):
        if decoder is None and encoding and not may_be_unicode:
            decoder = codecs.getincrementaldecoder(encoding)()
        if decoder is None and (not data.isascii() or b"\0" in data):
            decoder = codecs.getincrementaldecoder(_found(data, source, encoding))()
        is_last = not stream.peek(1)
        text = decoder.decode(data, is_last) if decoder else data.decode()
        text = lines.decode(text, is_last)
        yield text + "\n" * (is_last and not text.endswith("\n"))


def _found(data: bytes, source: str, other: str | None) -> str:
    encoding = chardet.detect(
        data,
        max_bytes=len(data),
        compat_names=False,
        include_encodings=[*_UNICODE, other or "cp1252"],
        no_match_encoding="utf-8",
    )["encoding"]
    if encoding is None:
        raise ValueError(f"{source} is a binary file, and no text. {FORMATS}")
    if encoding == "cp1252" and not other:
        if _OTHER_SCRIPT.search(data):
            raise UnicodeError
        sample = re.search(rb".{0,10}[\x80-\xff].{0,10}|$", data)
        note(
            f"{source} is not UTF-8, so it is read as Windows-1252. If "
            f"{quoted(sample and sample[0].decode(encoding))} looks wrong, pass "
            "--encoding.",
        )
    return encoding
