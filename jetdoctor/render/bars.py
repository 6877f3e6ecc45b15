"""Shares of memory as one bar. Each has a character of its own, so that it reads without colour."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from jetdoctor.render.page import Page

_WIDEST_BAR = 76
_INDENT = 2
_NAME_WIDTH = 15
_NOTE_COLUMN = 33


class Share(NamedTuple):
    mark: str
    style: str
    name: str
    mib: float
    note: str = ""
    estimated: bool = False


def write_bar(page: Page, shares: Sequence[Share], limit_mib: float) -> None:
    """Draw the shares against the limit, which is the `|`. What lies beyond it is red."""
    total_mib = sum(share.mib for share in shares)
    width = max(min(page.width - 2 * _INDENT, _WIDEST_BAR) - 2, 8)
    cell_mib = max(total_mib, limit_mib, 1) / width
    cells: list[tuple[str, str]] = []
    reached_mib = 0.0
    for share in shares:
        reached_mib += share.mib
        cells += [(share.mark, share.style)] * (round(reached_mib / cell_mib) - len(cells))
    cells += [(".", "dim")] * (width - len(cells))
    inside = min(round(limit_mib / cell_mib), width - 1) if total_mib > limit_mib else width
    page.line(" " * _INDENT + "|", *cells[:inside], ("|", "bold"), *((mark, "red") for mark, _ in cells[inside:]))


def write_share(page: Page, share: Share, style: str = "") -> None:
    """Add the bar's legend for one share; its note goes below where there is no room beside it."""
    amount = f"{'~' if share.estimated else ''}{share.mib:.0f} MiB"
    row = (" " * _INDENT, (share.mark, share.style), (f" {share.name:<{_NAME_WIDTH}} {amount:>11}", style))
    beside = share.note and len(share.note) <= page.width - _NOTE_COLUMN
    page.line(*row, (f"  {share.note}" if beside else "", "dim"))
    if share.note and not beside:
        page.paragraph(share.note, 3 * _INDENT, "dim")
