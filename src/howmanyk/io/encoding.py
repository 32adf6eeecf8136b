"""Turn bytes into text."""

import codecs

import chardet
import numpy as np
import pyarrow as pa

from howmanyk.errors import InputError
from howmanyk.io.lines import SCANNED_BYTES, cut_at, stretches
from howmanyk.notes import Note, Option

# A table has too few words to tell the other code pages apart. They can be named, and mostly survive as cp1252.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def encoding_of(raw: memoryview, named: str | None) -> str:
    """Python's name for it, in the form that neither strips nor adds a byte-order mark."""
    if not named:
        # The first accent may be far down the file, and the text before it tells nothing.
        start = next((at for at, letters in stretches(raw) if letters.max() > 127), 0)
        sample = bytes(raw[start : start + 2 * SCANNED_BYTES])
        named = chardet.detect(sample, max_bytes=2 * SCANNED_BYTES, include_encodings=_ENCODINGS)["encoding"]
    try:
        name = codecs.lookup(named or "utf-8").name
    except LookupError as error:
        raise InputError(f"there is no encoding {named!r}", "encoding") from error
    if name in ("utf-16", "utf-32"):
        return name + ("-be" if raw[:1] in (b"\0", b"\xfe") else "-le")
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def decoded(raw: memoryview, encoding: str | None) -> tuple[memoryview, str, bool]:
    """The text as UTF-8; the encoding to write it back in; and whether it had a byte-order mark."""
    encoding = encoding_of(raw, encoding)
    try:
        content = raw if encoding == "utf-8" else memoryview(str(raw, encoding).encode())
        cut_at(content, np.array([0, len(content)])).validate(full=True)
    except (UnicodeError, pa.ArrowInvalid) as error:
        line = str(raw, encoding, "replace").partition("\N{REPLACEMENT CHARACTER}")[0].count("\n") + 1
        raise InputError(f"line {line} is not text in {encoding}; name the encoding", "encoding") from error
    has_mark = content[:3] == codecs.BOM_UTF8
    return content[3:] if has_mark else content, encoding, has_mark


def on_encoding(encoding: str) -> list[Note]:
    return [] if encoding == "utf-8" else [Note("read_encoding", encoding=encoding, option=Option("encoding"))]
