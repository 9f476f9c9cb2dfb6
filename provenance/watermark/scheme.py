"""The interface that both schemes implement."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from provenance.text.words import Words
from provenance.watermark.vocabulary import Vocabulary


@dataclass(frozen=True)
class Units:
    """The scored units of a text: the first occurrence of each, in order."""

    values: NDArray[Any]
    starts: NDArray[np.intp]  # character offsets
    ends: NDArray[np.intp]


class Marker(ABC):
    """Marks one reply."""

    @abstractmethod
    def feed(self, text: str) -> None:
        """Take note of the reply's next piece of text."""

    @classmethod
    @abstractmethod
    def reweight(
        cls, markers: Sequence[Self], tokens: NDArray[np.intp], probabilities: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """The marked probabilities of the candidate `tokens`. All shapes are (replies, candidates); rows sum to 1."""


class Scheme(ABC):
    """A scheme, keyed."""

    caution: ClassVar[int]  # reports state rarity this many times more cautiously than the p-value
    roles: tuple[str, ...]
    sub_keys: tuple[int, ...]  # how many each role has
    deviation: float  # of one unit's score in unmarked text, where its mean is 0
    reading: Hashable  # equal for schemes that find the same units in a text

    @abstractmethod
    def units(self, words: Words) -> Units: ...

    @abstractmethod
    def scores(self, units: Units) -> NDArray[np.int16]:
        """Shape (sub-keys of all roles, units), with a role's sub-keys in adjacent rows."""

    @abstractmethod
    def tail(self, total: int, count: int) -> float:
        """The chance that `count` unmarked units score `total` or more in one row."""

    @abstractmethod
    def marker(self, role: str, sub_key: int, vocabulary: Vocabulary) -> Marker: ...

    def draw_sub_key(self, role: str, rng: np.random.Generator) -> int:
        return int(rng.integers(self.sub_keys[self.roles.index(role)]))


def first_occurrences(hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Where each distinct value first stands, in order. Values are told apart by their high bits.

    Packing the position into the low bits allows one plain sort, several times faster than `np.unique`. A chance
    collision only drops a unit, and does so whatever the key.
    """
    bits = np.uint64(len(hashes).bit_length())
    packed = hashes >> bits << bits | np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    high = packed >> bits
    keep = np.ones(len(hashes), bool)
    keep[(packed ^ high << bits)[1:][high[1:] == high[:-1]]] = False
    return keep.nonzero()[0]
