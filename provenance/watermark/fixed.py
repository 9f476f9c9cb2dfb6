"""The `fixed` scheme, version 1: each role favours a keyed subset of one tokenizer's vocabulary by a constant bias."""

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from provenance.text.common import FUNCTION_WORDS
from provenance.text.words import MIXER, Words
from provenance.watermark.scheme import Marker, Scheme, Units, first_occurrences
from provenance.watermark.vocabulary import Vocabulary


def exact_coverage(coverage: float) -> Fraction:
    """The nearest fraction with a denominator up to 20, which is the size of the partition's strata."""
    return min(max(Fraction(coverage).limit_denominator(20), Fraction(1, 20)), Fraction(19, 20))


def draw_partition(secret: bytes, roles: tuple[str, ...], tokenizer: str, coverage: float) -> bytes:
    """Packed bits by token id: a row of favoured tokens for each role, then a row of the tokens that audits count.

    An unlucky key is one that favours the tokens that most texts share. So the commonest are not counted, and the
    subset takes its exact share of each short run of counted ids, which tokenizers number roughly by frequency.
    """
    counted = _counted_tokens(tokenizer)
    share = exact_coverage(coverage)
    order = np.argsort(~counted, kind="stable")
    padded = math.ceil(len(order) / share.denominator) * share.denominator
    rows = np.zeros((len(roles) + 1, len(order)), bool)
    for row, role in enumerate(roles):
        draws = np.frombuffer(hashlib.shake_256(secret + f"fixed/1/{role}".encode()).digest(8 * padded), "<u8")
        rows[row, order] = (draws.reshape(-1, share.denominator).argsort() < share.numerator).ravel()[: len(order)]
    rows[-1] = counted
    return np.packbits(rows, axis=1).tobytes()


@lru_cache(maxsize=4)
def load_tokenizer(serialised: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(serialised)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


@lru_cache(maxsize=4)
def _counted_tokens(serialised: str) -> NDArray[np.bool_]:
    tokenizer = load_tokenizer(serialised)
    texts = tokenizer.decode_batch([[token] for token in range(max(tokenizer.get_vocab().values()) + 1)])
    words = [text.strip().lower() for text in texts]
    return np.array([len(word) > 2 and word.isalpha() and word not in FUNCTION_WORDS for word in words])


class Fixed(Scheme):
    caution = 100

    def __init__(self, roles: tuple[str, ...], partition: bytes, tokenizer: str, coverage: float, bias: float) -> None:
        self.roles, self.sub_keys = roles, (1,) * len(roles)
        rows = np.unpackbits(np.frombuffer(partition, np.uint8).reshape(len(roles) + 1, -1), axis=1).astype(bool)
        self.favoured, self._counted = rows[:-1], rows[-1]
        self.tokenizer = load_tokenizer(tokenizer)
        self.coverage = exact_coverage(coverage)
        self._bias = bias
        hits, stratum = self.coverage.as_integer_ratio()
        self._scores = (self.favoured * stratum - hits).astype(np.int16)
        self.deviation = math.sqrt(hits * (stratum - hits))
        self.reading = hashlib.sha256(tokenizer.encode() + self._counted.tobytes()).digest()

    def units(self, words: Words) -> Units:
        text = words.text.encode(errors="replace").decode()  # tokenizers refuses lone surrogates
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        tokens = np.array(encoding.ids, np.intp)
        firsts = first_occurrences(tokens.astype(np.uint64) * MIXER)
        firsts = firsts[self._counted[tokens[firsts]]]
        offsets = np.array(encoding.offsets, np.intp).reshape(-1, 2)[firsts]
        return Units(tokens[firsts], offsets[:, 0], offsets[:, 1])

    def scores(self, units: Units) -> NDArray[np.int16]:
        return self._scores.take(units.values, axis=1)

    def tail(self, total: int, count: int) -> float:
        from scipy.special import bdtrc

        hits = (total + count * self.coverage.numerator) // self.coverage.denominator
        return float(bdtrc(hits - 1, count, float(self.coverage)))

    def marker(self, role: str, sub_key: int, vocabulary: Vocabulary) -> Marker:
        return _FixedMarker(np.append(self.favoured[self.roles.index(role)], False), math.exp(self._bias))


class _FixedMarker(Marker):
    def __init__(self, favoured: NDArray[np.bool_], factor: float) -> None:
        self._favoured = favoured
        self._factor = factor

    def feed(self, text: str) -> None:
        """The subset does not depend on what came before."""

    @classmethod
    def reweight(
        cls, markers: Sequence[Self], tokens: NDArray[np.intp], probabilities: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        weights = probabilities.copy()
        for row, marker in enumerate(markers):
            weights[row, marker._favoured.take(tokens[row], mode="clip")] *= marker._factor
        return weights / weights.sum(axis=1, keepdims=True)
