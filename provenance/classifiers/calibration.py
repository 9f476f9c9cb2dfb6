"""What turns a model's scores into probabilities, and when it keeps silent."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    temperature: float  # divides the logits
    threshold: float  # the probability of AI involvement below which no AI class is given
    common_words: tuple[int, ...]  # hashes of the commonest words of each language trained on
    least_common: float  # a text with a smaller share of those words is in another language, or is not prose
