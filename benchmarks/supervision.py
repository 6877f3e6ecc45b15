"""What `jetdoctor run` costs a real llama.cpp, in tokens a second, with the GPU watch at work."""

from __future__ import annotations

import os
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator, Sequence

from benchmarks.measure import JETDOCTOR, MissingPeerError, Row, cpu_s

_ROUNDS = 25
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
    low, fewer_percent, high = statistics.quantiles(100 * (1 - second / first) for first, second in pairs)
    yield Row(
        f"`run` around llama.cpp on the CPU, {_TOKENS} tokens, median of {_ROUNDS} pairs",
        f"under {_ALLOWED_PERCENT}% fewer tokens a second",
        f"{fewer_percent:.1f}% fewer (quartiles {low:.1f}% and {high:.1f}%)",
        fewer_percent < _ALLOWED_PERCENT,
    )
    own_percent = statistics.median(_own_cpu_percent(watched) for _ in range(5))
    target = f"under {_ALLOWED_PERCENT}% of a core"
    yield Row("`run` itself, while those tokens flow", target, f"{own_percent:.1f}%", own_percent < _ALLOWED_PERCENT)


def _own_cpu_percent(command: Sequence[str]) -> float:
    """Tokens a second vary from run to run by more than the target; the supervisor's own CPU time does not."""
    quiet, samples = subprocess.DEVNULL, []
    with subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, bufsize=0) as supervisor:
        while supervisor.stdout.read(1 << 16):
            samples.append((time.perf_counter(), cpu_s(supervisor.pid)))
    (start_s, before_s), (end_s, after_s) = samples[0], samples[-10]  # before llama.cpp ends and is counted in
    return 100 * (after_s - before_s) / (end_s - start_s)


def _tokens_per_second(command: Sequence[str]) -> float:
    """From the wall clock of the whole generation, which includes the time spent writing each token."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    times = dict(re.findall(rb"(prompt eval|total) time = +([0-9.]+) ms", done.stderr))
    return _TOKENS * 1000 / (float(times[b"total"]) - float(times[b"prompt eval"]))
