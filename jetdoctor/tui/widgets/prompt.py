"""A line to type into."""

from __future__ import annotations

from textual.widgets import Input


class Prompt(Input):
    DEFAULT_CSS = """
    Prompt, Prompt:focus { width: 1fr; background: $panel; background-tint: 0%; }
    """

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False  # a blink would redraw twice a second for nothing
