"""A text of any length with highlighted stretches, each labelled in the margin."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content, Span
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from provenance.text.display import printable
from provenance.tui import look
from provenance.tui.widgets.wrapping import Lines

_LONGEST_LINE = 110
_LINES_A_TURN = 2000


@dataclass(frozen=True)
class Highlight:
    start: int
    end: int
    style: str
    label: str = ""
    colour: str = look.MUTED  # of the label


def flattened(highlights: Sequence[Highlight]) -> list[Highlight]:
    """In order and apart. Where several overlap the later one shows, and neighbours that look alike are one."""
    edges = sorted({edge for highlight in highlights for edge in (highlight.start, highlight.end)})
    places = {edge: place for place, edge in enumerate(edges)}
    looks: list[Highlight | None] = [None] * max(len(edges) - 1, 0)
    for highlight in highlights:
        first, last = places[highlight.start], places[highlight.end]
        looks[first:last] = [replace(highlight, start=0, end=0)] * (last - first)
    flat = []
    for shown, run in groupby(zip(looks, pairwise(edges), strict=True), key=lambda pair: pair[0]):
        if shown:
            spans = [span for _, span in run]
            flat.append(replace(shown, start=spans[0][0], end=spans[-1][1]))
    return flat


class Reader(ScrollView, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "scroll_up", show=False),
        Binding("j", "scroll_down", show=False),
        Binding("space", "page_down", show=False),
        Binding("g", "scroll_home", show=False),
        Binding("end,G", "end", show=False),
    ]

    class Scrolled(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.highlights: list[Highlight] = []
        self._lines, self._ends, self._margin = Lines("", 0), [0], 0
        self._opening: int | None = 0  # where to open, once the width is known

    def on_mount(self) -> None:
        self._wrapper = self.set_interval(0.02, self._wrap_on, pause=True)

    def show(self, text: str, highlights: Sequence[Highlight] = (), offset: int = 0) -> None:
        self.highlights = flattened(highlights)
        self._ends = [highlight.end for highlight in self.highlights]
        longest = max((len(highlight.label) for highlight in self.highlights), default=0)
        self._margin = longest and longest + 2
        self._lines, self._opening = Lines(text, 0), offset
        self.on_resize()

    @property
    def in_view(self) -> tuple[int, int]:
        """The offsets of the first and the last character on show."""
        top, end = self.scroll_offset.y, (len(self._lines.text),) * 2
        return (self._lines.span(top) or end)[0], (self._lines.span(top + self.size.height - 1) or end)[1]

    def go_to(self, offset: int, context: int = 1) -> None:
        """With `context` lines above it."""
        top = max(self._lines.number_of(offset) - context, 0)
        self._lines.span(top + self.size.height)
        self._measure()
        self.scroll_to(y=top, animate=False, force=True)
        self.post_message(self.Scrolled())

    def action_end(self) -> None:
        self.go_to(len(self._lines.text))

    def on_resize(self) -> None:
        if not self.size.width:
            return
        width = min(self.scrollable_content_region.width - self._margin - 1, _LONGEST_LINE)
        opening, self._opening = self._opening, None
        if opening is not None or width != self._lines.width:
            offset = self.in_view[0] if opening is None else opening
            self._lines = Lines(self._lines.text, width)
            fits = opening is not None and self._lines.number_of(offset) < self.size.height // 2
            self.go_to(0 if fits else offset, context=int(opening is not None))
            self._wrapper.resume()
            self.refresh()
        self.post_message(self.Scrolled())

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Scrolled())

    def render_line(self, y: int) -> Strip:
        width, content = self.scrollable_content_region.width, Content()
        if span := self._lines.span(y + self.scroll_offset.y):
            start, end = span
            shown = printable(self._lines.text[start:end]).replace("\t", " ").rstrip()
            inside = self._between(start, end)
            spans = [Span(max(h.start - start, 0), min(h.end - start, len(shown)), h.style) for h in inside]
            content = self._label(inside, start, y) + Content(shown, [span for span in spans if span.start < span.end])
        return Strip(content.truncate(width, pad=True).render_segments(self.visual_style), width)

    def _between(self, start: int, end: int) -> list[Highlight]:
        first = bisect_right(self._ends, start)
        return [h for h in self.highlights[first : bisect_right(self._ends, end) + 1] if h.start < end]

    def _label(self, inside: list[Highlight], start: int, y: int) -> Content:
        """A stretch is named where it starts, and at the top if it started further up."""
        if not (inside and self._margin):
            return Content(" " * self._margin)
        last = inside[-1]
        label = last.label if last.start >= start or y == 0 else ""
        return look.text(f"{label:>{self._margin - 2}}▕ ", last.colour)

    def _wrap_on(self) -> None:
        self._lines.extend(_LINES_A_TURN)
        self._measure()
        if self._lines.complete:
            self._wrapper.pause()

    def _measure(self) -> None:
        self.virtual_size = Size(0, self._lines.count)
