"""Linear scores for words and word pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load

from provenance.classifiers.batches import Batch, batch_of, even_cuts
from provenance.classifiers.pooling import Floats, machine_odds


@dataclass(frozen=True)
class NgramModel:
    weights: Floats
    bias: Floats
    device: str = "cpu"

    @classmethod
    def from_bytes(cls, data: bytes) -> "NgramModel":
        tensors = load(data)
        return cls(tensors["weights"].astype(np.float32), tensors["bias"])

    def read(self, batch: Batch) -> list[Floats]:
        cuts, counts = even_cuts(batch.bounds, 400)
        scores = self.weights[batch.words.hashes % np.uint64(len(self.weights))]
        logits = np.add.reduceat(scores, cuts[:-1]) / np.sqrt(np.diff(cuts))[:, None] + self.bias
        return np.split(logits, np.cumsum(counts)[:-1])

    def leanings(self, sentences: Sequence[str]) -> Floats:
        return np.array([machine_odds(logits).sum() for logits in self.read(batch_of(sentences))])
