"""Breaking a text into lines, only as far as somebody looks."""

import re
from bisect import bisect_right
from functools import cache

from rich.cells import cell_len


@cache
def _line(width: int) -> re.Pattern[str]:
    """A paragraph's end, else as many words as fit, else as much of one long word."""
    return re.compile(rf".{{0,{width}}}(?:\r?\n|\Z)|.{{1,{width}}}[ \t]|.{{1,{width}}}")


class Lines:
    def __init__(self, text: str, width: int) -> None:
        self.text, self.width = text, max(width, 2)
        self._starts = [0]  # of each line so far, and of the next

    @property
    def complete(self) -> bool:
        return self._starts[-1] >= len(self.text)

    @property
    def count(self) -> int:
        """An estimate, until every line has been found."""
        known = len(self._starts) - 1
        return known + -(-(len(self.text) - self._starts[-1]) // self.width)

    def span(self, number: int) -> tuple[int, int] | None:
        self.extend(number + 2 - len(self._starts))
        return (self._starts[number], self._starts[number + 1]) if number + 1 < len(self._starts) else None

    def number_of(self, offset: int) -> int:
        while self._starts[-1] <= offset and not self.complete:
            self.extend(100)
        return max(min(bisect_right(self._starts, offset), len(self._starts) - 1) - 1, 0)

    def extend(self, lines: int) -> None:
        text, start, pattern = self.text, self._starts[-1], _line(self.width)
        for _ in range(lines):
            if start >= len(text) or not (match := pattern.match(text, start)):
                return
            found, room = match[0], self.width
            while not found.isascii() and room > 1 and (excess := cell_len(found.rstrip()) - self.width) > 0:
                room = max(min(room, len(found)) - (excess + 1) // 2, 1)  # some characters take two cells
                found = (_line(room).match(text, start) or match)[0]
            start += len(found)
            self._starts.append(start)
