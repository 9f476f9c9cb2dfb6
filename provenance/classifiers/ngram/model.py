"""Two stages: linear heads score every word from its patterns, and a small network reads how the scores run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from provenance.classifiers.batches import Batch, batch_of, even_cuts
from provenance.classifiers.labels import Label
from provenance.classifiers.ngram.patterns import WINDOW, Encoder, Vocabulary
from provenance.classifiers.pooling import Floats, machine_odds

PIECE = 64  # words that the heads are trained on at a time
TRACED = 3  # the first heads, whose course through a window is read as well as their mean
PLAIN = 3  # the first entries of a profile: two heads' means and the first one's swing, grown with the length
_PARTS = 16
_OPENING = 20  # words
_MOST_ODDS = 2.0  # log-odds of AI involvement that the network may give alone


@dataclass(frozen=True, eq=False)
class Heads:
    weights: NDArray[np.int8]  # (patterns, heads)
    scales: Floats  # by head

    def sums(self, rows: NDArray[np.int32], edges: NDArray[np.intp]) -> Floats:
        """Each head's score, summed over the words between neighbouring edges of the last axis."""
        scores = self.weights.take(rows[0], axis=0).astype(np.int16)
        for kind in rows[1:]:
            scores += self.weights.take(kind, axis=0)
        totals = np.zeros((len(scores) + 1, len(self.scales)), np.int32)  # an overflow cancels in the differences
        np.cumsum(scores, axis=0, dtype=np.int32, out=totals[1:])
        return np.diff(totals[edges], axis=-2).astype(np.float32) * self.scales

    def profiles(self, rows: NDArray[np.int32], bounds: NDArray[np.intp]) -> tuple[Floats, NDArray[np.intp]]:
        """For each window the heads' means and the course of the first few; and how many windows each text has."""
        cuts, counts = even_cuts(bounds, WINDOW)
        sizes = np.diff(cuts)[:, None]
        edges = np.hstack([np.minimum(sizes, _OPENING), sizes * np.arange(_PARTS + 1) // _PARTS])
        sums = self.sums(rows, cuts[:-1, None] + edges)
        opening, parts = -sums[:, 0, :TRACED] / _OPENING, sums[:, 1:]
        means = parts.sum(axis=1) / sizes
        # In standard errors from the window's mean, so that long and short windows of one writer look alike.
        lengths = np.diff(edges[:, 1:])[..., None]
        swings = (parts[..., :TRACED] - lengths * means[:, None, :TRACED]) / np.sqrt(lengths.clip(1))
        eighths, quarters = (swings.reshape(len(sizes), n, _PARTS // n, TRACED).mean(axis=2) for n in (8, 4))
        course = [opening, swings[:, 0], *eighths.swapaxes(0, 1), swings.std(axis=1), eighths.std(axis=1)]
        extremes = [eighths.min(axis=1), eighths.max(axis=1)]
        plain = np.hstack([means[:, :2], quarters.std(axis=1)[:, :1]]) * sizes**0.25
        return np.hstack([plain, np.log(sizes), means, *course, *extremes], dtype=np.float32), counts


@dataclass(frozen=True, eq=False)
class Network:
    """The network tells the classes apart, partly by recognising sources. So it can only raise a suspicion: strong
    odds of AI involvement come from the gate, a linear rule on the plain entries that holds on unseen writing."""

    gate: Floats
    gate_bias: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def logits(self, profiles: Floats) -> Floats:
        hidden = np.maximum(profiles.astype(float) @ self.hidden + self.hidden_bias, 0)
        logits = hidden @ self.output + self.output_bias
        suspicion = machine_odds(logits)
        odds = np.logaddexp(profiles[:, :PLAIN] @ self.gate + self.gate_bias, np.minimum(suspicion, _MOST_ODDS))
        logits[:, Label.HUMAN] += suspicion - odds
        return logits


@dataclass(frozen=True, eq=False)
class NgramModel:
    encoder: Encoder
    heads: Heads
    network: Network
    device = "cpu"

    @classmethod
    def from_bytes(cls, data: bytes) -> "NgramModel":
        tensors = load(data)
        encoder = Encoder(Vocabulary(tensors.pop("lexicon")), Vocabulary(tensors.pop("vocabulary")))
        return cls(encoder, Heads(tensors.pop("weights"), tensors.pop("scales")), Network(**tensors))

    def to_bytes(self) -> bytes:
        tensors = {"lexicon": self.encoder.lexicon.keys, "vocabulary": self.encoder.vocabulary.keys}
        tensors |= vars(self.heads) | vars(self.network)
        return save({name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()})

    def read(self, batch: Batch) -> list[Floats]:
        profiles, counts = self.heads.profiles(self.encoder.rows(batch), batch.bounds)
        return np.split(self.network.logits(profiles), np.cumsum(counts)[:-1])

    def leanings(self, sentences: Sequence[str]) -> Floats:
        batch = batch_of(["".join(sentences)])
        edges = np.searchsorted(batch.words.starts, np.cumsum([0, *map(len, sentences)]))
        return self.heads.sums(self.encoder.rows(batch), edges)[:, 0]
