"""Characters to folded letters, by a pinned table rather than the interpreter's Unicode version.

A folded letter is a 16-bit code. Case, accents, compatibility forms, invisible characters and look-alike letters of
other scripts make no difference to it. Everything that is not a letter is 0.
"""

import json
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Codes of noncharacters, which no letter has.
_DROPPED, _SEVERAL, _UNSPACED = 0xFFFF, 0xFFFE, 0xFDD0
_HANGUL = range(0xAC00, 0xD7A4)
_ASCII = bytes(code | 0x20 if chr(code).isalpha() and code < 0x80 else 0 for code in range(256))


@dataclass(frozen=True)
class Folded:
    letters: NDArray[np.uint16]
    origins: NDArray[np.intp] | None  # each letter's offset in the text, then the text's length; None if they align
    unspaced: int  # characters of scripts written without spaces, which make no words


@dataclass(frozen=True)
class _Table:
    codes: NDArray[np.uint16]  # by code point
    mapped: dict[str, str]
    invisible: NDArray[np.bool_]
    look_alike: NDArray[np.bool_]


def fold(text: str) -> Folded:
    if text.isascii():
        return Folded(np.frombuffer(text.encode().translate(_ASCII), np.uint8).astype(np.uint16), None, 0)
    letters = _table().codes.take(code_points(text))
    special = letters >= _UNSPACED
    if not special.any():
        return Folded(letters, None, 0)
    unspaced = letters == _UNSPACED
    letters[unspaced] = 0
    counts = (letters != _DROPPED).astype(np.intp)
    several = np.flatnonzero(letters == _SEVERAL)
    expansions = [_expansion(text[offset]) for offset in several.tolist()]
    counts[several] = [len(expansion) for expansion in expansions]
    origins = np.repeat(np.arange(len(text)), counts)
    letters = letters[origins]
    letters[letters == _SEVERAL] = [code for expansion in expansions for code in expansion]
    return Folded(letters, np.append(origins, len(text)), int(unspaced.sum()))


def count_disguises(text: str) -> int:
    """Invisible characters and look-alike letters that touch a Latin letter, the usual ways to hide a mark."""
    if text.isascii():
        return 0
    points, table = code_points(text), _table()
    latin = np.pad(((points | 0x20) - ord("a")) < 26, 1)
    suspect = table.invisible.take(points) | table.look_alike.take(points)
    return int((suspect & (latin[:-2] | latin[2:])).sum())


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _code(points: NDArray[np.intp]) -> NDArray[np.intp]:
    """Letters beyond 16 bits share the surrogates' codes, which no letter has."""
    return np.where(points > 0xFFFF, 0xD800 + points % 0x800, np.where(points == ord(" "), 0, points))


@cache
def _expansion(character: str) -> tuple[int, ...]:
    if ord(character) in _HANGUL:
        lead, rest = divmod(ord(character) - _HANGUL.start, 21 * 28)
        vowel, tail = divmod(rest, 28)
        return (0x1100 + lead, 0x1161 + vowel, 0x11A7 + tail)[: 3 if tail else 2]
    return tuple(_code(code_points(_table().mapped[character]).astype(np.intp)).tolist())


@cache
def _table() -> _Table:
    source = json.loads(Path(__file__).with_name("letters.json").read_bytes())
    size = sys.maxunicode + 1
    codes, invisible, look_alike = np.zeros(size, np.uint16), np.zeros(size, bool), np.zeros(size, bool)
    letters = np.concatenate([np.arange(*run) for run in source["letters"]])
    codes[letters] = _code(letters)
    for name, code in ("dropped", _DROPPED), ("unspaced", _UNSPACED):
        for start, end in source[name]:
            codes[start:end] = code
    codes[_HANGUL.start : _HANGUL.stop] = _SEVERAL
    mapped = source["mapped"]
    codes[code_points("".join(mapped))] = _code(
        np.array([ord(v) if len(v) == 1 else _SEVERAL for v in mapped.values()])
    )
    for start, end in source["invisible"]:
        invisible[start:end] = True
    look_alike[code_points(source["look_alikes"])] = True
    look_alike[:0x370] = False  # dotless i and its kin are ordinary letters of Latin-script languages
    return _Table(codes, mapped, invisible, look_alike)
