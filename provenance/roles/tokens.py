"""A message as the network reads it: word pieces from the places where people put their instructions."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from provenance.roles.decision import ends
from provenance.text.folding import code_points, fold

TOKENS = 96  # read of a request
CHARACTERS_A_TOKEN = 40  # how far from the ends they are sought
START, END, UNKNOWN, LINE, PARAGRAPH = SYMBOLS = "[CLS]", "[SEP]", "[UNK]", "§", "¶"

# A token's shape says what its piece does not: its case, that it follows a gap, or a number's size.
_LOWER, _CAPITAL, _UPPER, _AFTER_GAP, _NUMBER = range(5)
_GROWTHS = (0.5, 1, 2, 4, 8)  # a number over the message's words: "make it 500 words" can be a cut or an expansion
SHAPES = _NUMBER + len(_GROWTHS) + 1

_LONGEST_WORD = 20  # characters
_WORD = re.compile(r"(?P<number>[0-9]+(?:,[0-9]{3})*)|[^\W\d_]+|\n\s*|(\S)\2*")
_PUNCTUATION = str.maketrans("“”„«»‘’–—•…。？！：，", '"""""\'\'--*..?!:,', "\r")


@dataclass(frozen=True)
class Tokens:
    ids: NDArray[np.intp]  # from START to END
    shapes: NDArray[np.intp]
    starts: NDArray[np.intp]  # offsets in the normalised ends of the message


@dataclass(frozen=True, eq=False)
class Vocabulary:
    pieces: Sequence[str]  # SYMBOLS, then WordPiece's: "##" marks one that continues a word

    def tokenise(self, message: str, limit: int = TOKENS) -> Tokens:
        text = normalise(ends(message, limit * CHARACTERS_A_TOKEN)).rstrip()
        found = [(self._ids[START], _LOWER, 0)]
        for match in _WORD.finditer(text, len(text) - len(text.lstrip())):
            word, shape = _spell(match, len(message) / 6)
            found += [(piece, shape, match.start()) for piece in self._split(word)]
        found.append((self._ids[END], _LOWER, found[-1][2]))
        ids, shapes, starts = np.array(found).T
        kept = _likeliest(len(ids), np.flatnonzero(np.isin(ids, (self._ids[LINE], self._ids[PARAGRAPH]))), limit)
        shapes[kept[np.diff(kept, prepend=0) > 1]] = _AFTER_GAP
        return Tokens(ids[kept], shapes[kept], starts[kept])

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {piece: i for i, piece in enumerate(self.pieces)}

    def _split(self, word: str) -> Iterator[int]:
        """The longest known piece, again and again."""
        prefix = ""
        while word:
            size = next((n for n in range(len(word), 0, -1) if prefix + word[:n] in self._ids), 0)
            yield self._ids[prefix + word[:size] if size else UNKNOWN]
            word, prefix = word[size or len(word) :], "##"


def normalise(text: str) -> str:
    """Letters as the watermark reads them, so that accents and disguises change nothing. A to Z keep their case."""
    text = text.translate(_PUNCTUATION)
    folded, points = fold(text), code_points(text)
    if folded.origins is not None:
        points = points[folded.origins[:-1]]
    kept = (folded.letters == 0) | (points < 0x80)
    return np.where(kept, points, folded.letters).astype("<u4").tobytes().decode("utf-32-le", "replace")


def _spell(match: re.Match[str], words: float) -> tuple[str, int]:
    word = match[0]
    if match["number"]:
        digits = word.replace(",", "")[:6]
        return digits, _NUMBER + bisect(_GROWTHS, int(digits) / words)
    if word[0] == "\n":
        return PARAGRAPH if "\n" in word[1:] else LINE, _LOWER
    if not word.isascii():
        return UNKNOWN, _LOWER
    if not word.isalpha():
        return word[0], _LOWER
    return word[:_LONGEST_WORD].lower(), _LOWER if word.islower() else _UPPER if word[1:].isupper() else _CAPITAL


def _likeliest(count: int, breaks: NDArray[np.intp], limit: int) -> NDArray[np.intp]:
    """The tokens nearest the start and the end, then those that end the first line or begin the last one."""
    at = np.arange(count)
    distances = [at, 1.5 * at[::-1]]
    if len(breaks):
        for inside in breaks[0] + 2 - at, at - breaks[-1]:
            distances.append(np.where(inside >= 0, 2 * inside, count * 2))
    return np.sort(np.argsort(np.min(distances, axis=0), kind="stable")[:limit])
