"""A message cut wherever an instruction could end and a pasted text begin."""

import re
from dataclasses import dataclass

import numpy as np

from provenance.text.folding import code_points, fold

_WORD = re.compile(r"\d[\d,]*|[^\W\d_]+(?:'[^\W\d_]+)?")
_BREAK = re.compile(
    r"""(?:
        [\n"`«»<>\[\]{}()^•…。？！：] | [.?!]+(?!\w) | :(?![\d/]) | (?<!\S)[-–—=*\#]+(?!\S) | (?<!\w)' | '(?!\w)
        | \ (?=(?:can|could|would)\ (?:you|u)\b)
    )[^\w]*""",
    re.VERBOSE,
)
_PUNCTUATION = str.maketrans("“”„‘’", '"""\'\'', "\r")
_QUOTE = re.compile(r"""["`«»]+""")


@dataclass(frozen=True)
class Clause:
    words: tuple[str, ...]
    start: int
    end: int
    closer: str  # the strongest of the marks that follow it
    paragraph: int
    quoted: bool
    capital: bool


def normalise(text: str) -> str:
    """Letters as the watermark reads them, so that accents and disguises change nothing. A to Z keep their case."""
    text = text.translate(_PUNCTUATION)
    folded, points = fold(text), code_points(text)
    if folded.origins is not None:
        points = points[folded.origins[:-1]]
    kept = (folded.letters == 0) | (points < 0x80)
    return np.where(kept, points, folded.letters).astype("<u4").tobytes().decode("utf-32-le", "replace")


def split_clauses(text: str) -> list[Clause]:
    """`text` is normalised."""
    clauses: list[Clause] = []
    start, paragraph, quoted = 0, 0, False
    for end, stop in [*(match.span() for match in _BREAK.finditer(text)), (len(text), len(text))]:
        marks = text[end:stop].replace(" ", "")
        if words := _WORD.findall(text, start, end):
            spelled = tuple(word.lower().replace("'", "").replace(",", "") for word in words)
            clauses.append(Clause(spelled, start, end, _closer(marks), paragraph, quoted, words[0][0].isupper()))
            paragraph += "\n" in marks and stop < len(text)
        quoted ^= len(_QUOTE.findall(text, end, stop)) % 2 == 1
        start = stop
    return clauses


def _closer(marks: str) -> str:
    sign = next((mark for mark in ":?\"'`.!" if mark in marks), "-" if marks.strip() else "")
    return sign + "\n" * min(marks.count("\n"), 2)
