"""Time whole processes. Each benchmark is a module with `rows(work: Path) -> Iterator[Row]`."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

# The jetdoctor installed beside this Python.
JETDOCTOR = str(Path(sys.executable).with_name("jetdoctor"))


class MissingPeerError(Exception):
    """A program that the benchmark needs is not installed. The message says how to get it."""


@dataclass(frozen=True)
class Row:
    work: str
    target: str
    measured: str
    met: bool


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def cost(command: Sequence[str]) -> Cost:
    """Run once. GNU time reports the peak, since a child of Python would start with Python's."""
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = [needed("time", "apt install time"), "--quiet", "--format=%M", f"--output={peak.name}", *command]
        start = time.perf_counter()
        # Into a pipe: grep stops at its first match when it writes to /dev/null.
        done = subprocess.run(timed, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode not in (0, 1, 3):
            raise RuntimeError(f"{command[0]} exited with {done.returncode}: {done.stderr[-300:]!r}")
        return Cost(seconds, int(peak.read()) / 1024)


def paired(*commands: Sequence[str], rounds: int = 21) -> list[Cost]:
    """Return each command's median time and highest peak, from alternating runs after one to warm up."""
    runs = [[cost(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [Cost(statistics.median(c.seconds for c in costs), max(c.peak_mib for c in costs)) for costs in zip(*runs)]


def cpu_s(pid: int) -> float:
    """Return the CPU time of a process, with that of its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def needed(program: str, how_to_install: str) -> str:
    path = shutil.which(program)
    if not path:
        raise MissingPeerError(f"{program} is not on the PATH ({how_to_install})")
    return path
