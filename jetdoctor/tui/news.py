"""What has changed in a followed log, for a user who may be looking at another tab."""

from __future__ import annotations

from typing import Hashable, Sequence

from jetdoctor.tui.entries import PROBLEMS, Entry


class News:
    def __init__(self) -> None:
        self._failures: dict[str, Hashable] | None = None

    def since_last_time(self, entries: Sequence[Entry], reading: bool) -> list[tuple[str, Entry]]:
        """Return a heading for each failure that came, repeated or was got past. A first reading holds no news."""
        logged = [entry for entry in entries if entry.origin == "log" and entry.report]
        known = self._failures
        self._failures = None if reading else {e.key: _occasion(e) for e in logged if e.kind in PROBLEMS}
        if known is None:
            return []
        failed = (e for e in logged if e.kind in PROBLEMS and known.get(e.key) != _occasion(e))
        recovered = (e for e in logged if e.kind not in PROBLEMS and e.key in known)
        return [
            *((f"New in the log: {e.kind}", e) for e in failed),
            *(("A later run got past it", e) for e in recovered),
        ]


def _occasion(entry: Entry) -> Hashable:
    return entry.finding.repeats if entry.finding else entry.evidence[:1]
