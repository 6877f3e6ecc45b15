"""A line to type into."""

from __future__ import annotations

from textual import events
from textual.binding import Binding
from textual.widgets import Input

_EDITS = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS) if binding.key != "enter"}


class Prompt(Input):
    DEFAULT_CSS = """
    Prompt, Prompt:focus { width: 1fr; background: $panel; background-tint: 0%; }
    """

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False  # a blink would redraw twice a second for nothing

    async def on_key(self, event: events.Key) -> None:
        """As a binding, a backspace would act only after the letters that follow it in a slow link's burst."""
        if event.key in _EDITS:
            event.stop()
            await self.run_action(_EDITS[event.key])
