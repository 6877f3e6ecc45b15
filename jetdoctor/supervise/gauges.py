"""What this machine's kernel counts while a child runs."""

from __future__ import annotations

import os
import re
import time


def _text(path: str) -> str:
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            return file.read(1 << 16)
    except OSError:
        return ""


def oom_kills() -> int | None:
    """Return how many processes the kernel has killed for memory, cgroups' included. Linux 4.9 does not count."""
    found = re.search(r"^oom_kill ([0-9]+)$", _text("/proc/vmstat"), re.MULTILINE)
    return int(found[1]) if found else None


class CpuGauge:
    """Of the whole machine, since ollama's client is not the process that computes."""

    def __init__(self) -> None:
        self._last = self._read()

    def busy_cores(self) -> float:
        """Return the cores in use since the last call."""
        (then, busy_then), self._last = self._last, self._read()
        now, busy_now = self._last
        return (busy_now - busy_then) / max(now - then, 1e-3)

    def _read(self) -> tuple[float, float]:
        user_nice_system = _text("/proc/stat").split(maxsplit=4)[1:4]
        return time.monotonic(), sum(map(int, user_nice_system)) / os.sysconf("SC_CLK_TCK")
