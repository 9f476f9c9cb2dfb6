"""Bytes to text."""

import io
import re
from collections.abc import Iterator
from typing import IO

from provenance.errors import ProvenanceError

UNDECODABLE = "does not read as UTF-8, UTF-16 or Windows-1252; save it as UTF-8, or name its --encoding"
_RAW_BYTE = re.compile("[\udc80-\udcff]")  # how `decoded_lines` leaves a byte that fits no encoding
LONGEST_LINE = 1 << 26

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_BLOCK = 1 << 16


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise ProvenanceError(f"There is no encoding {encoding}; give one such as cp1250 or shift_jis.") from None


def decode(data: bytes, encoding: str | None = None) -> str:
    """`encoding` is for text that is not Unicode, so that one folder may hold both kinds."""
    try:
        return data.decode(_encoding_of(data, encoding)).removeprefix("\ufeff")
    except UnicodeError:
        raise ProvenanceError(f"The file {UNDECODABLE}.") from None


def decoded_lines(stream: IO[bytes], encoding: str | None = None) -> Iterator[str]:
    """Lines with their ends. Unless they are UTF-16 or -32, each may have its own encoding, as appended rows do."""
    head = stream.read(_BLOCK)
    stream.seek(0)
    try:
        wide = _encoding_of(head, encoding) if _is_wide(head) else None
    except UnicodeError:
        raise ProvenanceError(f"The file {UNDECODABLE}.") from None
    text = io.TextIOWrapper(stream, wide or "utf-8", "replace" if wide else "surrogateescape", newline="")
    block: list[str] = []
    size = 0
    try:
        while line := text.readline(LONGEST_LINE):
            if len(line) == LONGEST_LINE:
                raise ProvenanceError(f"A line is longer than {LONGEST_LINE:,} characters; put each row on its own.")
            block.append(line.removeprefix("\ufeff"))
            size += len(line)
            if size > _BLOCK:
                yield from _mended(block, encoding)
                block, size = [], 0
        yield from _mended(block, encoding)
    finally:
        if not stream.closed:
            text.detach()


def _mended(lines: list[str], encoding: str | None) -> list[str]:
    raw = {i: line.encode(errors="surrogateescape") for i, line in enumerate(lines) if has_raw_bytes(line)}
    try:
        found = _encoding_of(b"".join(raw.values()), encoding)
        return [raw[i].decode(found, "surrogateescape") if i in raw else line for i, line in enumerate(lines)]
    except UnicodeError:
        return lines


def has_raw_bytes(text: str) -> bool:
    return not text.isascii() and _RAW_BYTE.search(text) is not None


def _is_wide(data: bytes) -> bool:
    """UTF-16 without a byte order mark has its zeros at every other byte; stray NULs and padding have not."""
    lopsided = abs(data[:_BLOCK:2].count(0) - data[1:_BLOCK:2].count(0))
    return data.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")) or lopsided > 3 + min(len(data), _BLOCK) / 20


def _encoding_of(data: bytes, given: str | None) -> str:
    wide = _is_wide(data)
    # Valid UTF-8 is never overruled by `given`, nor put to a guess: charset-normalizer takes UTF-8 that holds a stray
    # control character, as text copied from the web does, for Windows-1252.
    if not wide and not has_raw_bytes(data.decode(errors="surrogateescape")):
        return "utf-8"
    if given and wide == (0 in "a".encode(given)):
        return given
    from charset_normalizer import from_bytes

    if best := from_bytes(data, cp_isolation=_WIDE if wide else ["cp1252"]).best():
        return best.encoding
    raise UnicodeError
