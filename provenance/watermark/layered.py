"""The `layered` scheme, version 1: tournament sampling (Dathathri et al. 2024) over pairs of word stems.

A unit is (previous stem, stem): one AES block of eight little-endian 16-bit letters. Each role has one AES-256 key for
every eight sub-keys. The encrypted unit holds a 16-bit number for each of them, whose bits are the unit's sides in the
16 layers, the first layer lowest.

Sub-keys keep replies to one prompt varied, and each is one more test to pay for. The first role, editing, has only one:
its replies vary with the texts supplied, and hold too little mark to pay for more.
"""

import hmac
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray

from provenance.text.folding import fold
from provenance.text.words import MIXER, STEM_LETTERS, Words, mix
from provenance.watermark.scheme import Marker, Scheme, Units, first_occurrences
from provenance.watermark.vocabulary import Vocabulary

LAYERS = SUB_KEYS = 16
PARAMETERS = {"layers": LAYERS, "sub_keys": SUB_KEYS, "editing_sub_keys": 1, "stem_letters": STEM_LETTERS}
_PER_BLOCK = 8
# Falling evenly from 1 to 0.3, times 150: each layer leaves less entropy for the next, so later ones say less.
WEIGHTS = 150 - 7 * np.arange(LAYERS)


def _score_table() -> NDArray[np.int16]:
    """For each 16-bit number, the sum of +weight for a set bit and -weight for a clear one."""
    table = np.zeros(1, np.int16)
    for weight in WEIGHTS.tolist():
        table = np.concatenate([table - weight, table + weight])
    return table


_SCORES = _score_table()
_SHIFTS = np.arange(LAYERS, dtype=np.uint16)[:, None, None]


class Layered(Scheme):
    caution = 10
    deviation = math.sqrt((WEIGHTS**2).sum())
    reading = "layered"

    def __init__(self, secret: bytes, roles: tuple[str, ...]) -> None:
        self.roles, self.sub_keys = roles, (1, *[SUB_KEYS] * (len(roles) - 1))
        # ECB is the point: each unit must map to the same bits wherever it stands.
        self._ciphers = {
            (role, part): Cipher(
                algorithms.AES(hmac.digest(secret, f"layered/1/{role}/{part}".encode(), "sha256")), modes.ECB()
            )
            for role, count in zip(roles, self.sub_keys, strict=True)
            for part in range(math.ceil(count / _PER_BLOCK))
        }

    def units(self, words: Words) -> Units:
        pairs = np.zeros((len(words), 2), "<u8")
        pairs[1:, 0] = words.stems[:-1]
        pairs[:, 1] = words.stems
        firsts = first_occurrences((mix(pairs[:, 0]) + words.stems) * MIXER)
        # A marked unit shows that its previous word came from the reply too.
        return Units(pairs.take(firsts, axis=0), words.starts.take(firsts - 1, mode="clip"), words.ends[firsts])

    def scores(self, units: Units) -> NDArray[np.int16]:
        blocks = units.values.tobytes()
        scores = np.empty((sum(self.sub_keys), len(units.values)), np.int16)
        for cipher, rows in zip(
            self._ciphers.values(), np.split(scores, range(1, len(scores), _PER_BLOCK)), strict=True
        ):
            sides = np.frombuffer(cipher.encryptor().update(blocks), "<u2").reshape(-1, _PER_BLOCK)
            _SCORES.take(sides.T[: len(rows)], out=rows, mode="wrap")  # the default mode would copy `out`
        return scores

    def tail(self, total: int, count: int) -> float:
        return math.erfc(total / self.deviation / math.sqrt(2 * count)) / 2

    def marker(self, role: str, sub_key: int, vocabulary: Vocabulary) -> Marker:
        part, column = divmod(sub_key, _PER_BLOCK)
        return _LayeredMarker(self._ciphers[role, part], column, vocabulary)


class _LayeredMarker(Marker):
    def __init__(self, cipher: Cipher[modes.ECB], column: int, vocabulary: Vocabulary) -> None:
        self._encrypt = cipher.encryptor().update
        self._column = column
        self._vocabulary = vocabulary
        self._previous = self._stem = 0  # of the last two words; the last may be unfinished
        self._letters = 0  # in the unfinished word
        self._used: defaultdict[int, set[int]] = defaultdict(set)  # the stems that have followed each stem

    def feed(self, text: str) -> None:
        for letter in fold(text).letters.tolist():
            if not letter:
                if self._letters:
                    self._used[self._previous].add(self._stem)
                self._letters = 0
                continue
            if not self._letters:
                self._previous, self._stem = self._stem, 0
            if self._letters < STEM_LETTERS:
                self._stem |= letter << 16 * self._letters
            self._letters += 1

    @classmethod
    def reweight(
        cls, markers: Sequence[Self], tokens: NDArray[np.intp], probabilities: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        vocabulary = markers[0]._vocabulary
        stems = vocabulary.stems.take(tokens, mode="clip")
        mid_word = np.array([[marker._letters > 0] for marker in markers])
        live = (stems != 0) & ~(mid_word & vocabulary.joins.take(tokens, mode="clip"))
        blocks = np.empty((*tokens.shape, 2), "<u8")
        blocks[..., 1] = stems
        sides = np.empty(tokens.shape, np.uint16)
        for row, marker in enumerate(markers):
            blocks[row, :, 0] = marker._stem
            sides[row] = np.frombuffer(marker._encrypt(blocks[row].tobytes()), "<u2")[marker._column :: _PER_BLOCK]
            # A unit counts once, and favouring it again would make the reply repeat itself.
            if used := marker._used.get(marker._stem):
                live[row] &= [stem not in used for stem in stems[row].tolist()]
        shares = probabilities * live
        mass = shares.sum(axis=1, keepdims=True)
        shares /= np.where(mass > 0, mass, 1)
        return np.where(live, tournament(shares, (sides >> _SHIFTS & 1).astype(float)) * mass, probabilities)


def tournament(shares: NDArray[np.float64], sides: NDArray[np.float64]) -> NDArray[np.float64]:
    """p <- p * (1 + g - sum(p * g)) for each layer g. `shares` is (replies, candidates); `sides` has layers first.

    Over random sides the mean result is `shares` itself, which is why marking costs no quality.
    """
    for layer, raised in zip(sides, sides + 1, strict=True):
        shares = shares * (raised - np.vecdot(shares, layer)[:, None])
    return np.maximum(shares, 0)  # rounding can leave a loser just below zero
