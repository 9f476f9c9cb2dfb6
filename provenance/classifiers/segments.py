"""Where the style changes in a text that people and machines both wrote."""

import re

import numpy as np

from provenance.classifiers.pooling import Floats

_SENTENCE_END = re.compile(r"""(?<=[^\W\d_]{2})[.!?]+["'”’»)]*\s*(?=["'“‘«(]*[^\W\da-z_])""")
_CHANGE_COST = 1.5  # log-odds that a change of writer must gain


def sentence_starts(text: str) -> list[int]:
    return [0, *(end.end() for end in _SENTENCE_END.finditer(text))]


def sentences(text: str) -> list[str]:
    """They join to the text again."""
    starts = sentence_starts(text)
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def machine_path(odds: Floats) -> list[bool]:
    """The likeliest writer of each sentence (True for a machine) from its log-odds, by the Viterbi algorithm."""
    leads, lead = [], 0.0  # of the best path that ends in a machine's sentence over the best that ends in a person's
    for value in np.asarray(odds).tolist():
        lead = min(max(lead, -_CHANGE_COST), _CHANGE_COST) + value
        leads.append(lead)
    path, machine = [], lead > 0
    for lead in reversed(leads):
        machine = lead > 0 if abs(lead) > _CHANGE_COST else machine
        path.append(machine)
    return path[::-1]
