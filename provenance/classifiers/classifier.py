"""A trained model as audits use it: calibrated, over the whole document, and silent when unsure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from provenance.classifiers.batches import Batch, batches
from provenance.classifiers.calibration import Calibration
from provenance.classifiers.labels import PAN_CLASSES, Label
from provenance.classifiers.pooling import Floats, pool
from provenance.classifiers.segments import machine_path, sentences
from provenance.evidence import StyleHint, StyleSegment
from provenance.text.folding import fold

MIN_WORDS = 50
TOO_SHORT = f"the text has fewer than {MIN_WORDS} words"
FOREIGN = "the text is not prose in a language that the classifier was trained on"
UNSURE = "the style is not clearly that of any class"


class Model(Protocol):
    @property
    def device(self) -> str: ...

    def read(self, batch: Batch) -> list[Floats]:
        """For each text, logits of shape (windows, classes). A text without words may have no window."""

    def leanings(self, sentences: Sequence[str]) -> Floats:
        """For each of a text's sentences, the log-odds that a machine wrote it."""


@dataclass(frozen=True)
class Classifier:
    name: str
    version: str  # the SHA-256 of the weights
    model: Model
    calibration: Calibration

    @property
    def device(self) -> str:
        return self.model.device

    def hints(self, texts: Sequence[str]) -> list[StyleHint]:
        return [
            self._hint(text, pool(logits.astype(float) / self.calibration.temperature), objection)
            for batch in batches(texts)
            for text, logits, objection in zip(
                batch.texts, self.model.read(batch), self._objections(batch), strict=True
            )
        ]

    def _objections(self, batch: Batch) -> list[str | None]:
        counts = np.diff(batch.bounds)
        # Two characters of a script without spaces are about one word.
        sizes = counts + [fold(text).unspaced // 2 if batch.words.unspaced else 0 for text in batch.texts]
        foreign = count_among(batch, self.calibration.common_words) < self.calibration.least_common * sizes
        return [
            TOO_SHORT if size < MIN_WORDS else FOREIGN if odd else None
            for size, odd in zip(sizes, foreign, strict=True)
        ]

    def _hint(self, text: str, probabilities: Floats, objection: str | None) -> StyleHint:
        shown = tuple(probabilities.tolist())
        if objection:
            return StyleHint(None, shown, objection)
        if shown[Label.HUMAN] >= 0.5:
            return StyleHint(Label.HUMAN.value, shown)
        if 1 - shown[Label.HUMAN] < self.calibration.threshold:
            return StyleHint(None, shown, UNSURE)
        label = 1 + int(probabilities[1:].argmax())
        if label not in (Label.CONTINUED, Label.MIXED):
            return StyleHint(label, shown)
        machine = Label.MACHINE.value if len(shown) > PAN_CLASSES else label
        return StyleHint(label, shown, segments=self._segments(text, machine))

    def _segments(self, text: str, machine: int) -> tuple[StyleSegment, ...]:
        pieces = sentences(text)
        path = machine_path(self.model.leanings(pieces))
        segments, start = [], 0
        for by_machine, run in groupby(zip(path, pieces, strict=True), key=lambda pair: pair[0]):
            end = start + sum(len(piece) for _, piece in run)
            segments.append(StyleSegment(start, end, machine if by_machine else Label.HUMAN.value))
            start = end
        return tuple(segments) if len(segments) > 1 else ()


def count_among(batch: Batch, hashes: Sequence[int]) -> NDArray[np.intp]:
    """How many of each text's words have one of these sorted hashes."""
    known = np.array(hashes, np.uint64)
    found = known.take(np.searchsorted(known, batch.words.hashes), mode="clip") == batch.words.hashes
    return np.diff(np.searchsorted(found.nonzero()[0], batch.bounds))
