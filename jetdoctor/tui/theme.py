"""Colours, each chosen so that a 16-colour terminal rounds it to the colour of its name."""

from __future__ import annotations

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

_BACKGROUND, _FOREGROUND = "#12151a", "#d8dee6"
PALETTE = {
    "black": _BACKGROUND,
    "red": "#ff6b63",
    "green": "#7fd94f",
    "yellow": "#f2d45c",
    "blue": "#6684ff",
    "magenta": "#e07bea",
    "cyan": "#55d6e6",
    "white": "#a6adb8",
}
GREY = "#5a6270"
CURSOR = "#1c2f8a"

THEME = Theme(
    name="jetdoctor",
    primary=PALETTE["green"],
    secondary=PALETTE["blue"],
    accent=PALETTE["cyan"],
    warning=PALETTE["yellow"],
    error=PALETTE["red"],
    success=PALETTE["green"],
    foreground=_FOREGROUND,
    background=_BACKGROUND,
    surface="#1a1e25",
    panel="#21262f",
    dark=True,
    variables={
        "border-blurred": GREY,
        "block-cursor-background": CURSOR,
        "block-cursor-foreground": "#ffffff",
        "footer-key-foreground": PALETTE["green"],
        "scrollbar": GREY,
        "scrollbar-background": _BACKGROUND,
        "scrollbar-corner-color": _BACKGROUND,
    },
)

# The renderers name plain terminal colours; this gives them the theme's.
NAMED_COLOURS = TerminalTheme(
    Color.parse(_BACKGROUND).rgb,
    Color.parse(_FOREGROUND).rgb,
    [Color.parse(colour).rgb for colour in PALETTE.values()],
    [Color.parse(colour).rgb for colour in (GREY, *list(PALETTE.values())[1:-1], "#ffffff")],
)
