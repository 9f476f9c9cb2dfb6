"""One of a few values, all in view, chosen with the arrow keys or a click."""

from collections.abc import Mapping
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size, clamp
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from provenance.tui import look

Value = TypeVar("Value")


class Choice(Widget, Generic[Value], can_focus=True):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", show=False),
        Binding("right", "step(1)", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self, options: Mapping[Value, Content | str], value: Value | None = None) -> None:
        super().__init__()
        self.offer(options, value)

    def offer(self, options: Mapping[Value, Content | str], value: Value | None = None) -> None:
        """The first option is chosen unless `value` is among them."""
        self._values = list(options)
        self._labels = [look.line(label) if isinstance(label, str) else label for label in options.values()]
        self._index = next((index for index, option in enumerate(options) if option == value), 0)
        self.refresh(layout=True)

    @property
    def value(self) -> Value:
        return self._values[self._index]

    def choose(self, value: Value) -> None:
        self.action_step(self._values.index(value) - self._index)

    def action_step(self, step: int) -> None:
        index = clamp(self._index + step, 0, len(self._values) - 1)
        if index != self._index:
            self._index = index
            self.refresh()
            self.post_message(self.Changed())

    def on_click(self, event: events.Click) -> None:
        self.action_step(event.style.meta.get("option", self._index) - self._index)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _option(self, index: int) -> Content:
        if index == self._index:
            return look.text(" ● ", "$primary") + self._labels[index].stylize("bold") + " "
        return (Content(" ○ ") + self._labels[index] + " ").stylize_before(look.MUTED)

    def _lines(self, width: int) -> list[Content]:
        lines = [Content()]
        for index in range(len(self._values)):
            option = self._option(index).stylize(Style.from_meta({"option": index}))
            if lines[-1] and lines[-1].cell_length + option.cell_length > width:
                lines.append(Content())
            lines[-1] += option
        return lines


class Tabs(Choice[Value], can_focus=False):
    """Its screen passes it the arrow keys, so that the focus can stay on what it filters."""

    def _option(self, index: int) -> Content:
        if index == self._index:
            chosen = Content.assemble(("[", look.KEY), self._labels[index].stylize("bold"), ("]", look.KEY))
            return chosen.stylize_before("on $primary 18%")
        return self._labels[index].pad(1, 1)


class Slider(Choice[Value]):
    """For values on a scale. Only the chosen one is named."""

    def _lines(self, width: int) -> list[Content]:
        track = Content(" ")
        for index in range(len(self._values)):
            stop = "●" if index == self._index else "┼"
            piece = look.text(stop, look.KEY if index == self._index else look.MUTED)
            track += (look.text("─", look.MUTED) + piece + look.text("─", look.MUTED)).stylize(
                Style.from_meta({"option": index})
            )
        return [track + "  " + self._labels[self._index].stylize("bold")]
