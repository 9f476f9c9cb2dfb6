"""What turns a model's scores into probabilities, and when it keeps silent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from provenance.classifiers.batches import Batch, batch_of
from provenance.classifiers.examples import Example, grouped, sample_evenly
from provenance.classifiers.labels import Label
from provenance.classifiers.pooling import Floats, pool
from provenance.evidence import StyleHint
from provenance.text.folding import fold

MIN_WORDS = 50
TOO_SHORT = f"the text has fewer than {MIN_WORDS} words"
FOREIGN = "the text is not prose in a language that the classifier was trained on"
UNSURE = "the style is not clearly that of any class"

FALSE_ALARMS = 0.0075  # under the 1% to be kept, as a margin for writing unlike any that was seen
_LOWEST_THRESHOLD = 0.9
_UNTESTED_THRESHOLD = 0.99  # the lowest unless sources of all kinds were left out in turn
_COMMON_WORDS = 100
_LANGUAGE_ROWS = 2000


@dataclass(frozen=True)
class Calibration:
    temperature: float  # divides the logits
    threshold: float  # the probability of AI involvement above which an AI class is given
    common_words: Sequence[int]  # sorted hashes of the commonest words of each language trained on
    least_common: float  # a text with a smaller share of those words is in another language, or is not prose

    def hints(self, batch: Batch, logits: Sequence[Floats]) -> list[StyleHint]:
        """From each text's logits, of shape (windows, classes)."""
        # Two characters of a script without spaces are about one word.
        sizes = np.diff(batch.bounds) + [
            fold(text).unspaced // 2 if batch.words.unspaced else 0 for text in batch.texts
        ]
        foreign = _count_among(batch, self.common_words) < np.maximum(self.least_common * sizes, 1)
        return [
            self._hint(pool(own, self.temperature), TOO_SHORT if size < MIN_WORDS else FOREIGN if odd else None)
            for own, size, odd in zip(logits, sizes.tolist(), foreign.tolist(), strict=True)
        ]

    def _hint(self, probabilities: Floats, objection: str | None) -> StyleHint:
        shown = tuple(probabilities.tolist())
        if objection:
            return StyleHint(None, shown, objection)
        if shown[Label.HUMAN] >= 0.5:
            return StyleHint(Label.HUMAN.value, shown)
        if 1 - shown[Label.HUMAN] <= self.threshold:
            return StyleHint(None, shown, UNSURE)
        return StyleHint(1 + int(probabilities[1:].argmax()), shown)


@dataclass(frozen=True)
class Trial:
    """What a model made of rows that it was not trained on."""

    examples: Sequence[Example]
    logits: Sequence[Floats]  # for each row, of shape (windows, classes)


def calibrate(training: Sequence[Example], familiar: Trial, strange: Trial | None = None) -> Calibration:
    """From the trial on unseen kinds of writing, if any. One of human rows alone can only raise the threshold: it
    gives no temperature, and the few kinds that have no AI counterpart may be the easy ones."""
    whole = strange if strange and len({row.label == Label.HUMAN for row in strange.examples}) == 2 else familiar
    temperature = _temperature(whole)
    human = _suspicions(whole, temperature)
    lowest = _LOWEST_THRESHOLD if whole is strange and len(human) * FALSE_ALARMS >= 1 else _UNTESTED_THRESHOLD
    samples = human, _suspicions(strange, temperature) if strange and strange is not whole else []
    threshold = max(np.quantile(sample or [0], 1 - FALSE_ALARMS, method="higher") for sample in samples)
    return Calibration(temperature, max(float(threshold), lowest), *_languages(training))


def _suspicions(trial: Trial, temperature: float) -> list[float]:
    """The probability of AI involvement for each human row that is long enough to get a hint."""
    return [
        1 - pool(logits, temperature)[Label.HUMAN]
        for example, logits in zip(trial.examples, trial.logits, strict=True)
        if example.label == Label.HUMAN and len(example.text.split()) >= MIN_WORDS
    ]


def _temperature(trial: Trial) -> float:
    """The one with the least log loss, every class counting the same."""
    from scipy.optimize import minimize_scalar

    sizes = Counter(example.label for example in trial.examples)
    rows = [(example.label, logits) for example, logits in zip(trial.examples, trial.logits, strict=True)]
    rows = rows[:: 1 + len(rows) // 4000]

    def loss(temperature: float) -> float:
        return -sum(np.log(pool(logits, temperature)[label] + 1e-9) / sizes[label] for label, logits in rows)

    return float(minimize_scalar(loss, bounds=(0.5, 5), options={"xatol": 0.02}).x)


def _languages(examples: Sequence[Example]) -> tuple[list[int], float]:
    """The commonest words of each language, and half of the share of them that the typical row of any has."""
    samples = [
        batch_of([example.text for example in sample_evenly(rows, _LANGUAGE_ROWS, 0)])
        for rows in grouped(examples, lambda example: example.language).values()
        if len(rows) >= min(100, len(examples) / 20)
    ]
    common: set[int] = set()
    for batch in samples:
        hashes, counts = np.unique(batch.words.hashes, return_counts=True)
        common.update(hashes[np.argsort(-counts, kind="stable")[:_COMMON_WORDS]].tolist())
    known = sorted(common) or [0]
    shares = [np.median(_count_among(batch, known) / np.diff(batch.bounds).clip(1)) for batch in samples]
    return known, float(min(shares, default=0)) / 2


def _count_among(batch: Batch, hashes: Sequence[int]) -> NDArray[np.intp]:
    known = np.array(hashes, np.uint64)
    found = known.take(np.searchsorted(known, batch.words.hashes), mode="clip") == batch.words.hashes
    return np.diff(np.searchsorted(found.nonzero()[0], batch.bounds))
