"""A search field that is there only while it is in use."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input


class Search(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,down", "to_results", "Results")]

    def __init__(self, what: str) -> None:
        super().__init__(placeholder=what, compact=True, select_on_focus=False)
        self.display = False

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self)

    def close(self) -> bool:
        """Whether it was open."""
        was_open, self.value = self.display, ""
        if was_open:
            self.action_to_results()
        return was_open

    def action_to_results(self) -> None:
        self.screen.set_focus(self.screen.query_one("Table"))
        self.display = bool(self.value)
