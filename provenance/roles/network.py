"""A small transformer, run in numpy, that says what a message asks for.

It judges which tokens address the assistant and which are supplied text, and reads the intent from the former.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from provenance.roles.tokens import Tokens, Vocabulary

Floats = NDArray[np.float32]

LAYERS, HEADS = 6, 12
_SHORTEST_TEXT = 4  # tokens


class Intent(IntEnum):
    EDIT = 0  # work on a given text: correct, reword, shorten, translate, summarise or judge it
    COMPOSE = 1  # write from a concept
    EXTEND = 2  # write from a given text: continue, expand or answer it
    PASTE = 3  # a text and no order, or none that is in English
    NEUTRAL = 4  # neither: "yes please", "try again", a code of conduct


class Place(IntEnum):
    """Where a message stands. "Cut the ending" after a reply is an edit; "cut my bills" out of the blue is not."""

    SYSTEM = 0
    OPENING = 1
    LATER = 2


@dataclass(frozen=True)
class Reading:
    intents: Floats  # probabilities, by Intent
    has_text: bool


@dataclass(frozen=True, eq=False)
class Network:
    vocabulary: Vocabulary
    weights: Mapping[str, Floats]  # by the names and shapes of torch's parameters

    @staticmethod
    def load(path: Path) -> "Network":
        """A large matrix is stored as small integers, with a scale for each row."""
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        vocabulary = Vocabulary(arrays.pop("vocabulary").tobytes().decode().split("\n"))
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        for name in arrays:
            if name.endswith(".scales"):
                weights[name.removesuffix(".scales")] *= weights.pop(name)
        return Network(vocabulary, weights)

    def read(self, messages: Sequence[tuple[Tokens, Place]]) -> list[Reading]:
        """Each message is read by itself. They are laid end to end only to share the matrix products."""
        states = np.vstack(
            [
                self._normalised("embedded", self._rows("pieces", t.ids) + self._rows("positions", slice(len(t.ids))))
                + self._rows("shapes", t.shapes)
                + self._rows("places", place)
                for t, place in messages
            ]
        )
        cuts = np.cumsum([len(tokens.ids) for tokens, _ in messages])[:-1]
        for layer in range(LAYERS):
            states = self._layer(f"layers.{layer}", states, cuts)
        return [self._conclude(message) for message in np.split(states, cuts)]

    def _layer(self, name: str, states: Floats, cuts: NDArray[np.intp]) -> Floats:
        heard = np.vstack([_attend(part) for part in np.split(self._linear(f"{name}.attention", states), cuts)])
        states = self._normalised(f"{name}.attended", states + self._linear(f"{name}.merge", heard))
        inner = _gelu(self._linear(f"{name}.widen", states))
        return self._normalised(f"{name}.fed", states + self._linear(f"{name}.narrow", inner))

    def _conclude(self, states: Floats) -> Reading:
        if len(states) <= 2:  # nothing between the start and the end
            return Reading(np.eye(len(Intent), dtype=np.float32)[Intent.NEUTRAL], False)
        addressed = (1 + np.tanh(self._linear("addressed", states) / 2)) / 2
        instruction = (states * addressed).sum(0) / (addressed.sum() + 0.5)
        intents = _softmax(self._linear("intents", np.hstack([states[0], instruction])))
        return Reading(intents, int((addressed[1:-1] < 0.5).sum()) >= _SHORTEST_TEXT)

    def _rows(self, name: str, index: int | slice | NDArray[np.intp]) -> Floats:
        return self.weights[f"{name}.weight"][index]

    def _linear(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _normalised(self, name: str, states: Floats) -> Floats:
        states = states - states.mean(-1, keepdims=True)
        states /= np.sqrt(np.square(states).mean(-1, keepdims=True) + 1e-12)
        return states * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


def _attend(projected: Floats) -> Floats:
    """(tokens, 3 * width) to (tokens, width)."""
    queries, keys, values = projected.reshape(len(projected), 3, HEADS, -1).transpose(1, 2, 0, 3)
    shares = _softmax(queries / keys.shape[-1] ** 0.5 @ keys.mT)
    return (shares @ values).transpose(1, 0, 2).reshape(len(projected), -1)


def _gelu(x: Floats) -> Floats:
    return np.asarray(x * (0.5 + 0.5 * np.tanh(x * (0.7978846 + 0.0356774 * x * x))), np.float32)


def _softmax(scores: Floats) -> Floats:
    # The floor keeps out subnormal numbers, on which processors are slow.
    odds = np.exp(np.maximum(scores - scores.max(-1, keepdims=True), -50))
    return odds / odds.sum(-1, keepdims=True)
