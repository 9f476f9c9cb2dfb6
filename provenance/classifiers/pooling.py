"""From a model's opinion of each window to one of the whole document."""

import numpy as np
from numpy.typing import NDArray

from provenance.classifiers.labels import Label

Floats = NDArray[np.floating]

_PART_PENALTY = 2.5  # log-odds: some part of a long human text looks like a machine's by chance


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def machine_odds(logits: Floats) -> Floats:
    """The log-odds of any AI class against the human one, along the last axis."""
    return np.logaddexp.reduce(logits[..., 1:], axis=-1) - logits[..., 0]


def pool(logits: Floats, temperature: float = 1.0) -> Floats:
    """Class probabilities from logits of shape (windows, classes), the windows being equally long and in order.

    AI took part if the windows say so on average, or if a quarter of them say so strongly. As far as another quarter
    looks human, the document is a continuation (when the human windows come first) or a mixture.
    """
    logits = logits.astype(float) / temperature
    windows, classes = logits.shape
    if windows < 2:
        return softmax(logits[0]) if windows else np.full(classes, 1 / classes)
    odds = machine_odds(logits)
    ranked, quarter = np.sort(odds), -(-windows // 4)
    low, high = ranked[:quarter].mean(), ranked[-quarter:].mean()
    involved = _sigmoid(max(odds.mean(), high - _PART_PENALTY))
    kinds = np.append(0, softmax(odds.clip(max=0)) @ softmax(logits[:, 1:]))
    human = odds < (low + high) / 2
    composite = Label.CONTINUED if human[: human.sum()].sum() >= 0.9 * human.sum() else Label.MIXED
    if kinds[Label.CONTINUED] < 0.5 or composite == Label.CONTINUED:
        uneven = _sigmoid(-low) * _sigmoid(high - _PART_PENALTY)
        kinds *= 1 - uneven
        kinds[composite] += uneven
    probabilities = involved * kinds
    probabilities[Label.HUMAN] = 1 - involved
    return probabilities


def _sigmoid(odds: float) -> float:
    return float(1 + np.tanh(odds / 2)) / 2
