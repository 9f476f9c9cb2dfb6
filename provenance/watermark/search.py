"""Finding marked stretches in a matrix of unit scores, with every test paid for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from provenance.watermark.scheme import Scheme

BLOCK = 16  # units; windows start and end on multiples of it
_GAP_EVIDENCE = 8.0  # the log-likelihood ratio at which a stretch inside a passage is left out as unmarked
_SMALLEST_P = 1e-300


@dataclass(frozen=True)
class Window:
    row: int
    start: int  # units
    end: int
    p_value: float  # corrected for all rows and windows


@dataclass(frozen=True)
class _Grid:
    """The whole text, then windows of 2, 3, 4, 6, 8, 12... blocks, each a quarter of its size from the last.

    The whole text gets half of alpha, and each size an equal part of the rest.
    """

    starts: NDArray[np.intp]  # blocks
    ends: NDArray[np.intp]
    log_tests: NDArray[np.float64]  # the log of 1 / the window's part of alpha


@lru_cache(maxsize=256)
def _grid(blocks: int) -> _Grid:
    sizes = [size for power in range(blocks.bit_length()) for size in (2 << power, 3 << power) if size < blocks]
    starts, ends, tests = [np.array([0])], [np.array([blocks])], [np.array([2 if sizes else 1])]
    for size in sizes:
        firsts = np.append(np.arange(0, blocks - size, max(size // 4, 1)), blocks - size)
        starts.append(firsts)
        ends.append(firsts + size)
        tests.append(np.full(len(firsts), 2 * len(sizes) * len(firsts)))
    return _Grid(np.concatenate(starts), np.concatenate(ends), np.log(np.concatenate(tests)))


class Search:
    """Takes marked stretches out of `scores` (rows, units), the strongest first."""

    def __init__(self, scores: NDArray[np.int16], scheme: Scheme, keys: int) -> None:
        self._scores, self._scheme = scores, scheme
        self._tests = keys * len(scores)
        units = scores.shape[1]
        self._blocks = np.add.reduceat(scores, np.arange(0, units, BLOCK), axis=1, dtype=np.int16)  # at most 16 * 1560
        self._grid = _grid(self._blocks.shape[1])
        self._counts = np.minimum(self._grid.ends * BLOCK, units) - self._grid.starts * BLOCK
        self._taken = np.zeros(units, bool)

    def best_window(self) -> Window:
        grid = self._grid
        sums = np.zeros(
            (len(self._blocks), self._blocks.shape[1] + 1), np.int32 if len(self._taken) < 1e6 else np.int64
        )
        self._blocks.cumsum(axis=1, out=sums[:, 1:])
        totals = sums.take(grid.ends, axis=1) - sums.take(grid.starts, axis=1)
        tops = totals.max(axis=0)
        z = np.maximum(tops, 0) / self._scheme.deviation
        best = int((z * z / (2 * self._counts) - grid.log_tests).argmax())  # close to -log p, which is enough to rank
        start, count = int(grid.starts[best]) * BLOCK, int(self._counts[best])
        p_value = self._scheme.tail(int(tops[best]), count) * math.exp(grid.log_tests[best]) * self._tests
        return Window(int(totals[:, best].argmax()), start, start + count, min(max(p_value, _SMALLEST_P), 1.0))

    def take(self, window: Window) -> list[tuple[int, int]]:
        """The likeliest edges of a significant window's passage. Its units then score 0 in every row."""
        scores = self._scores[window.row] / self._scheme.deviation
        start, end = window.start, window.end
        for _ in range(3):
            # Against unmarked text, units marked at this strength have log-likelihood ratio strength * gain.
            strength = scores[start:end].sum() / (~self._taken[start:end]).sum()
            gains = np.where(self._taken, -float(len(scores)), scores - strength / 2)
            sums = np.append(0, gains.cumsum())
            start, end = _steepest_rise(sums, start, end)
            start, end = int(sums[: start + 1].argmin()), end + int(sums[end:].argmax())
        pieces = list(_without_gaps(sums, start, end, _GAP_EVIDENCE / strength))
        for start, end in pieces:
            self._taken[start:end] = True
            self._scores[:, start:end] = 0
            first, last = start // BLOCK, math.ceil(end / BLOCK)
            changed = self._scores[:, first * BLOCK : last * BLOCK]
            self._blocks[:, first:last] = np.add.reduceat(changed, np.arange(0, changed.shape[1], BLOCK), axis=1)
        return pieces


def _steepest_rise(sums: NDArray[np.float64], start: int, end: int) -> tuple[int, int]:
    """The i <= j within [start, end] that make sums[j] - sums[i] greatest."""
    part = sums[start : end + 1]
    last = int((part - np.minimum.accumulate(part)).argmax())
    return start + int(part[: last + 1].argmin()), start + last


def _without_gaps(sums: NDArray[np.float64], start: int, end: int, fall: float) -> Iterator[tuple[int, int]]:
    """Split a passage wherever its gains fall by `fall`, as they do over a person's text between two pasted pieces."""
    falling, pending = -sums, [(start, end)]
    while pending:
        start, end = pending.pop()
        gap_start, gap_end = _steepest_rise(falling, start, end)
        if sums[gap_start] - sums[gap_end] > fall:
            pending += [(gap_end, end), (start, gap_start)]
        elif start < end:
            yield start, end
