"""A list to choose from, whose cursor is a mark as well as a colour."""

from __future__ import annotations

from typing import ClassVar, Sequence

from rich.table import Table
from rich.text import Text
from textual.binding import BindingType
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from jetdoctor.tui.keys import key


def stacked(*lines: Text) -> Text:
    return Text("\n").join(lines)


class Choices(OptionList):
    DEFAULT_CSS = """
    Choices, Choices:focus {
        height: 1fr; max-height: initial; padding: 0; border: none; background: transparent; background-tint: 0%;
        & > .option-list--option-highlighted { background: $block-cursor-background; text-style: none; }
    }
    Choices > .option-list--separator { color: $border-blurred; }
    Choices:blur > .option-list--option-highlighted { background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key("down,j", "cursor_down"),
        key("up,k", "cursor_up"),
    ]

    def __init__(
        self, title: str = "", id: str | None = None, classes: str = "", wrap: bool = True, divided: bool = False
    ) -> None:
        super().__init__(id=id, classes=classes, markup=False)
        self.border_title = title or None
        self._wrap, self._divided = wrap, divided
        self._texts: list[Text] = []
        self._marked: int | None = None

    def offer(self, texts: Sequence[Text], cursor: int = 0) -> None:
        if list(texts) != self._texts:
            self._texts, self._marked = list(texts), None
            self.clear_options()
            options: list[Option | None] = []
            for text in texts:
                options += [None] * bool(self._divided and options) + [Option(self._row(text, False))]
            self.add_options(options)
        self.highlighted = cursor if texts else None

    def watch_highlighted(self, highlighted: int | None) -> None:
        for index in {self._marked, highlighted}:
            if index is not None and index < self.option_count:
                self.replace_option_prompt_at_index(index, self._row(self._texts[index], index == highlighted))
        self._marked = highlighted
        super().watch_highlighted(highlighted)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.size)  # in a terminal too small to show it, OptionList fails on a page key

    def _row(self, text: Text, marked: bool) -> Table:
        row = Table.grid(expand=True)
        row.add_column(width=2)
        row.add_column(ratio=1, no_wrap=not self._wrap, overflow="fold" if self._wrap else "ellipsis")
        row.add_row(Text("▶" if marked else "", "bold"), text)
        return row
