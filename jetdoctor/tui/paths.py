"""Complete a path on this machine as a shell does."""

from __future__ import annotations

import os
from itertools import takewhile


def completions(typed: str) -> tuple[str, list[str]]:
    """Return `typed` as far as it can be completed, and the names that it may go on to."""
    start = typed.rpartition("/")[2]
    folder = typed[: len(typed) - len(start)]
    try:
        with os.scandir(os.path.expanduser(folder) or ".") as entries:
            names = sorted(e.name + "/" * os.path.isdir(e) for e in entries if e.name.startswith(start))
    except (OSError, ValueError):
        names = []
    names = [name for name in names if start or not name.startswith(".")]
    shared = "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, zip(*names)))
    return folder + (shared if shared and shared.isprintable() else start), names
