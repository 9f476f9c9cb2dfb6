"""From a text and keys to marked passages."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from provenance.evidence import Passage
from provenance.text.words import Words
from provenance.watermark.keys import Key
from provenance.watermark.scheme import Units
from provenance.watermark.search import Search


@dataclass(frozen=True)
class Decoding:
    p_value: float  # of the strongest mark, significant or not
    passages: tuple[Passage, ...]  # in the text's order


def decode(words: Words, keys: Sequence[Key], alpha: float) -> Decoding:
    """Passages whose p-value is at most `alpha`, the chance that unmarked text has any, over all the keys."""
    readings: dict[Hashable, Units] = {}
    p_value = 1.0
    passages: list[Passage] = []
    for key in keys:
        if key.mark.reading not in readings:
            readings[key.mark.reading] = key.mark.units(words)
        decoding = decode_units(words, readings[key.mark.reading], key, alpha, len(keys))
        p_value = min(p_value, decoding.p_value)
        passages += decoding.passages
    return Decoding(p_value, tuple(sorted(passages, key=lambda passage: passage.start)))


def decode_units(words: Words, units: Units, key: Key, alpha: float, keys: int = 1) -> Decoding:
    """One key's passages, when `keys` are being tried in all."""
    if not len(units.values):
        return Decoding(1.0, ())
    search = Search(key.mark.scores(units), key.mark, keys)
    window = strongest = search.best_window()
    found: list[Passage] = []
    while window.p_value <= alpha:
        role = key.roles[window.row // key.mark.sub_keys]
        for first, last in search.take(window):
            start, end = int(units.starts[first]), int(units.ends[last - 1])
            found.append(Passage(start, end, role, window.p_value, key.fingerprint, 0, key.mark.caution))
        window = search.best_window()
    passages: list[Passage] = []
    for passage in sorted(found, key=lambda passage: passage.start):
        start = max(passage.start, passages[-1].end) if passages else passage.start  # neighbours share a word
        first, last = np.searchsorted(words.starts, (start, passage.end)).tolist()
        passages.append(replace(passage, start=start, words=last - first))
    return Decoding(strongest.p_value, tuple(passages))
