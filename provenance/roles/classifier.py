"""The default method, for the roles assistive and creative.

One linear model finds the clauses of a message that address the assistant. A second reads them, with the amount of text
supplied, for the message's intent. A message that gives no order of its own takes its role from the turns before it.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from provenance.roles.clauses import normalise, split_clauses
from provenance.roles.decision import RoleDecision, RoleSource, Turns, ends
from provenance.roles.features import (
    SHORTEST_TEXT,
    Features,
    Place,
    Terms,
    clause_features,
    message_features,
    supplied_words,
    terms_of,
)
from provenance.roles.lexicon import KIND

ROLES = ASSISTIVE, CREATIVE = "assistive", "creative"
WEIGHTS = Path(__file__).with_name("weights.npz")
WINDOW = 4000  # characters read of a request, half from each end
CREATIVE_FROM = 0.7  # the probability that a creative decision needs; chosen by cross-validation

_ASSISTIVE_FROM = 0.6  # below this the role is the same, but the log says that it was unsure
_EARLIER_WINDOW = 800
_EARLIER_MESSAGES = 5  # the first message that is not the assistant's, and the latest ones
_CHARACTERS_A_CLAUSE = 60  # bounds the clauses read of a list of very short lines
_SHORT_REPLY = 400  # characters
_INVITATION = re.compile(
    r"^\W*(sure|ok|okay|of course)\W*$|\?\s*$|\b(paste|go ahead|send it|please (send|share|provide|tell me))\b", re.I
)


class Intent(IntEnum):
    EDIT = 0  # work on a given text: correct, reword, shorten, translate, summarise or judge it
    COMPOSE = 1  # write from a concept
    EXTEND = 2  # write from a given text: continue, expand or answer it
    PASTE = 3  # a text, and no order
    NEUTRAL = 4  # neither: "yes please", "try again", a code of conduct


@dataclass(frozen=True)
class Reading:
    intents: NDArray[np.float64]  # probabilities, by Intent
    has_text: bool


@dataclass(frozen=True, eq=False)
class Linear:
    names: Sequence[str]
    weights: NDArray[np.floating]  # (names + 1, classes); the last row is the bias

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def probabilities(self, features: Features) -> NDArray[np.float64]:
        known = [name for name in features if name in self._rows]
        weights = self.weights[[self._rows[name] for name in known]]
        scores = np.array([features[name] for name in known]) @ weights + self.weights[-1]
        odds = np.exp(scores - scores.max())
        return np.asarray(odds / odds.sum())


@dataclass(frozen=True)
class Classifier:
    english: frozenset[str]
    clauses: Linear  # supplied text, or addressed to the assistant
    intents: Linear

    def read(self, text: str, place: Place, window: int = WINDOW) -> Reading:
        clauses = split_clauses(normalise(ends(text, window)))
        each_end = window // _CHARACTERS_A_CLAUSE // 2
        del clauses[each_end:-each_end]
        if not clauses:
            return Reading(np.eye(len(Intent))[Intent.NEUTRAL], False)
        message = [terms_of(clause, self.english) for clause in clauses]
        addressed = [float(self.clauses.probabilities(features)[1]) for features in clause_features(message)]
        has_text = supplied_words(message, addressed) >= SHORTEST_TEXT
        if not in_english(message, addressed):
            return Reading(np.eye(len(Intent))[Intent.PASTE], has_text)
        return Reading(self.intents.probabilities(message_features(message, addressed, place)), has_text)

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            english=_pack(sorted(self.english)),
            clause_names=_pack(self.clauses.names),
            clause_weights=self.clauses.weights.astype(np.float16),
            intent_names=_pack(self.intents.names),
            intent_weights=self.intents.weights.astype(np.float16),
        )


@cache
def load_classifier() -> Classifier:
    with np.load(WEIGHTS, allow_pickle=False) as file:
        clauses, intents = (
            Linear(_unpack(file[f"{name}_names"]), file[f"{name}_weights"].astype(np.float64))
            for name in ("clause", "intent")
        )
        return Classifier(frozenset(_unpack(file["english"])), clauses, intents)


def classify(request: str, context: Turns = ()) -> RoleDecision:
    return decide(*role_probabilities(load_classifier(), request, context))


def decide(assistive: float, creative: float) -> RoleDecision:
    """What the two probabilities leave over is the chance that nothing was asked. It counts half for each role."""
    lean = (creative - assistive) / 2
    if creative >= CREATIVE_FROM:
        return RoleDecision(CREATIVE, 0.5 + lean, RoleSource.CLASSIFIER)
    return RoleDecision(
        ASSISTIVE, 0.5 - lean, RoleSource.CLASSIFIER if assistive >= _ASSISTIVE_FROM else RoleSource.UNSURE
    )


def role_probabilities(classifier: Classifier, request: str, context: Turns = ()) -> tuple[float, float]:
    """Of assistive and of creative. `standing` holds the probabilities of the order in force: edit, compose, extend."""
    standing, awaited = np.zeros(3), False
    asked = [i for i, turn in enumerate(context) if turn["role"] != "assistant"]
    first_reply = next((i for i, turn in enumerate(context) if turn["role"] == "assistant"), len(context))
    for i in asked[:1] + asked[1:][1 - _EARLIER_MESSAGES :]:
        place = Place.SYSTEM if context[i]["role"] != "user" else Place.LATER if i > first_reply else Place.OPENING
        reading = classifier.read(context[i]["content"], place, _EARLIER_WINDOW)
        standing = _advance(standing, awaited, reading)
        reply = context[i + 1]["content"] if i + 1 < len(context) and i + 1 not in asked else None
        awaited = reply is not None and not reading.has_text and _asks_for_more(reply)
    place = Place.LATER if first_reply < len(context) else Place.OPENING
    edit, compose, extend = _advance(standing, awaited, classifier.read(request, place))
    return float(edit), float(compose + extend)


def in_english(message: Sequence[Terms], addressed: Sequence[float]) -> bool:
    """Whether the likeliest instruction is in words that the model knows. Its topic may be any jargon."""
    for terms, p in zip(message, addressed, strict=True):
        words = [word for word in terms.words if word != "0"]
        if p < max(addressed) / 2 or not words:
            continue
        order = len(words[0]) > 4 and KIND.get(terms.clause.words[0]) in ("WRITE", "EXPLAIN", "EDIT", "CUT")
        if order or "?" not in words[:3] or words.count("?") <= 0.4 * len(words):
            return True
    return False


def _advance(standing: NDArray[np.float64], awaited: bool, reading: Reading) -> NDArray[np.float64]:
    own, pasted, neutral = reading.intents[: Intent.PASTE], *reading.intents[Intent.PASTE :]
    # A text pasted after "explain tides" is no part of that order, unless the assistant asked for it.
    result = own + neutral * standing + pasted * standing * (1, awaited, 1)
    if awaited and reading.has_text:
        # This is the text that was promised for editing, and any orders in it are its own.
        result = result * (1 - standing[Intent.EDIT]) + (standing[Intent.EDIT], 0, 0)
    return np.asarray(result)


def _asks_for_more(reply: str) -> bool:
    return len(reply) <= _SHORT_REPLY and _INVITATION.search(reply) is not None


def _pack(names: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\t".join(names).encode(), np.uint8)


def _unpack(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\t")
