"""What `jetdoctor run` costs a real llama.cpp, in tokens a second, with the GPU watch at work."""

from __future__ import annotations

import os
import re
import statistics
import subprocess
from pathlib import Path
from typing import Iterator, Sequence

from benchmarks.measure import JETDOCTOR, MissingPeerError, Row

_ROUNDS = 15
_TOKENS = 256
_ALLOWED_PERCENT = 2
# Between idle and at work, so the watch comes to no verdict and samples to the end.
_BOARD = {"sys/class/devfreq/17000000.gpu/device/load": "100"}


def rows(work: Path) -> Iterator[Row]:
    programs = Path(os.environ.get("JETDOCTOR_TEST_PROGRAMS", "/nonexistent"))
    if not (programs / "model.gguf").exists():
        raise MissingPeerError("set JETDOCTOR_TEST_PROGRAMS to what scripts/install-test-programs installed")
    for path, content in _BOARD.items():
        (work / "board" / path).parent.mkdir(parents=True, exist_ok=True)
        (work / "board" / path).write_text(content)
    llama = [str(programs / "llama/bin/llama-completion"), "-m", str(programs / "model.gguf"), "-p", "Once upon a time"]
    llama += ["-n", str(_TOKENS), "-c", "1024", "--ignore-eos", "--seed", "1", "-no-cnv"]
    watched = [JETDOCTOR, "run", "--root", str(work / "board"), "--", *llama]
    _tokens_per_second(llama)
    pairs = []
    for turn in range(_ROUNDS):
        order = -1 if turn % 2 else 1  # so that a drift in the machine's speed favours neither
        pairs.append([_tokens_per_second(command) for command in (llama, watched)[::order]][::order])
    alone, under_run = (statistics.median(speeds) for speeds in zip(*pairs))
    fewer_percent = statistics.median(100 * (1 - second / first) for first, second in pairs)
    yield Row(
        f"`run` around llama.cpp on the CPU, {_TOKENS} tokens, median of {_ROUNDS} pairs",
        f"under {_ALLOWED_PERCENT}% fewer tokens a second",
        f"{fewer_percent:.1f}% fewer ({under_run:.1f} against {alone:.1f})",
        fewer_percent < _ALLOWED_PERCENT,
    )


def _tokens_per_second(command: Sequence[str]) -> float:
    """From the wall clock of the whole generation, which includes the time spent writing each token."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    times = dict(re.findall(rb"(prompt eval|total) time = +([0-9.]+) ms", done.stderr))
    return _TOKENS * 1000 / (float(times[b"total"]) - float(times[b"prompt eval"]))
