"""Many targets in one table, a row for each cause."""

from __future__ import annotations

from typing import Sequence

from jetdoctor.app.fleet import Fleet
from jetdoctor.render.findings import SEVERITY_STYLES
from jetdoctor.render.page import Page

_COLUMN = 20


def write_fleet(page: Page, fleet: Fleet, verbose: bool = False) -> None:
    """Causes that are no problem show only with `verbose`."""
    page.paragraph(tally(fleet), style="bold")
    for group in fleet.groups:
        finding = group.finding
        if finding.is_problem or verbose:
            indent = _write_row(page, finding.severity, SEVERITY_STYLES[finding.severity], group.targets, finding.id)
            alike = [f for target in group.targets for f in fleet.reports[target].findings if f.id == finding.id]
            differ = any(other.title != finding.title for other in alike)
            page.paragraph(finding.title + (" (on the first; the others differ)" if differ else ""), indent)
            for fix in finding.fixes[:1]:
                # A title that ends in a colon says nothing without its lines.
                if not fix.title.endswith(":") and all(fix.title in [f.title for f in other.fixes] for other in alike):
                    page.paragraph(f"fix: {fix.title}", indent, "green")
            _write_targets(page, group.targets, indent)
    unexplained = [target for target, report in fleet.reports.items() if report.unexplained]
    if unexplained:
        indent = _write_row(page, "unexplained", "bold red", unexplained, "a failure that no rule explains")
        for target in unexplained:
            page.paragraph(f"{target}: {fleet.reports[target].unexplained[0].text[:200]}", indent)
    if fleet.failures:
        indent = _write_row(page, "no report", "bold magenta", list(fleet.failures), "could not be diagnosed")
        for target, error in fleet.failures.items():
            page.paragraph(error if target in error else f"{target}: {error}", indent)
    if healthy := fleet.having("ok"):
        _write_targets(page, healthy, _write_row(page, "ok", "bold green", healthy, "no problem found"))
    page.gap()
    _write_skipped(page, fleet)
    if fleet.having("problems"):
        page.entry("note:", "For the evidence and the commands, run it again on one target.", 6, 0, ("dim", "dim"))


def tally(fleet: Fleet) -> str:
    counts = {
        "with problems": len(fleet.having("problems")),
        "unexplained": len(fleet.having("unexplained")),
        "not diagnosed": len(fleet.failures),
        "ok": len(fleet.having("ok")),
    }
    return f"{len(fleet.outcomes)} targets: " + ", ".join(f"{n} {state}" for state, n in counts.items() if n)


def _write_row(page: Page, label: str, style: str, targets: Sequence[str], cause: str) -> int:
    page.gap()
    return page.entry(f"{label:<12}{len(targets):>4}", cause, _COLUMN, 0, (style, "bold"))


def _write_targets(page: Page, targets: Sequence[str], indent: int) -> None:
    page.paragraph(", ".join(targets), indent, "cyan")


def _write_skipped(page: Page, fleet: Fleet) -> None:
    targets_of: dict[str, set[str]] = {}
    for target, report in fleet.reports.items():
        for skipped in report.skipped:
            targets_of.setdefault(skipped.probe, set()).add(target)
    if targets_of:
        counts = ", ".join(f"{probe} on {len(targets)}" for probe, targets in targets_of.items())
        page.entry("skipped:", counts, 9, 0, ("dim", "dim"))
