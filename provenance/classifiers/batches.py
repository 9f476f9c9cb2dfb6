"""Texts split into words many at a time, since numpy is slow on short arrays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from provenance.text.words import Words, split_words

QUOTES = "\"'`´‘’‚‛“”„‟«»‹›′″"
DASHES = "-‐‑‒–—―−"

_CHARACTERS = 250_000  # a batch's arrays then stay in the processor's cache
_LINE_BREAK_TAG = re.compile(r"<br ?/?>")


@dataclass(frozen=True)
class Batch:
    texts: Sequence[str]
    words: Words  # of all the texts, joined
    offsets: NDArray[np.intp]  # where each text starts in the joined one, then its end
    bounds: NDArray[np.intp]  # each text's first word, then the number of words


def batches(texts: Sequence[str]) -> Iterator[Batch]:
    first = size = 0
    for last, text in enumerate(texts, 1):
        size += len(text) + 1
        if size >= _CHARACTERS or last == len(texts):
            yield batch_of(texts[first:last])
            first, size = last, 0


def batch_of(texts: Sequence[str]) -> Batch:
    words = split_words(tidy("\n".join(texts)))
    offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
    return Batch(texts, words, offsets, np.searchsorted(words.starts, offsets))


def tidy(text: str) -> str:
    """Blank the line breaks of web forms, and mend the apostrophe that Unicode calls a letter. Offsets stay."""
    return _LINE_BREAK_TAG.sub(lambda tag: " " * len(tag[0]), text).replace("\u02bc", "'")


def even_cuts(bounds: NDArray[np.intp], longest: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Cut each stretch into the fewest equal pieces of at most `longest`: their bounds, and how many each gave."""
    sizes = np.diff(bounds)
    counts = -(-sizes // longest)
    owner = np.repeat(np.arange(len(sizes)), counts)
    place = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    return np.append(bounds[owner] + place * sizes[owner] // counts[owner], bounds[-1]), counts
