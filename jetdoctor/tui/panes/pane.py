"""What every tab has in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from textual.binding import Binding
from textual.containers import Container

from jetdoctor.tui.examination import Examination

if TYPE_CHECKING:
    from jetdoctor.tui.app import DoctorApp


class Pane(Container):
    """Its first widget that takes the focus gets it when the tab opens."""

    SCOPED_CSS = False  # or no rule could start at the screen's `.narrow`
    _usable_keys: list[bool | None] | None = None

    @property
    def shell(self) -> DoctorApp:
        return cast("DoctorApp", self.app)

    @property
    def examination(self) -> Examination:
        return self.shell.examination

    def refresh_bindings(self) -> None:
        """Only when the keys have changed: rebuilding the footer costs more than all else in a redraw."""
        actions = (binding.action.partition("(")[0] for binding in Binding.make_bindings(self.BINDINGS))
        usable = [self.check_action(action, ()) for action in actions]
        if usable != self._usable_keys:
            self._usable_keys = usable
            super().refresh_bindings()

    def enter(self) -> None:
        """The tab has come into view."""
        self.screen.set_focus(next(widget for widget in self.query("*") if widget.focusable and widget.display))
        self.target_changed()

    def target_changed(self) -> None:
        """It may have: the tab was out of view, a fix was applied or undone, or the user asked to look again."""

    def redraw(self) -> None:
        """The examination has changed."""
