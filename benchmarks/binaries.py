"""`inspect` against cuobjdump, on conda-forge's CUDA build of llama.cpp."""

from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Iterator

from benchmarks.measure import JETDOCTOR, MissingPeerError, Row, paired


def rows(work: Path) -> Iterator[Row]:
    prefix = Path(os.environ.get("JETDOCTOR_TEST_CUDA", "/nonexistent"))
    if not (prefix / "bin" / "cuobjdump").exists():
        raise MissingPeerError("run scripts/install-cuda-llama DIR, and set JETDOCTOR_TEST_CUDA=DIR")
    # cuobjdump is handed the library; jetdoctor has to find it from the program.
    ours = [JETDOCTOR, "inspect", str(prefix / "bin" / "llama-cli"), "--gpu", "8.7"]
    theirs = [str(prefix / "bin" / "cuobjdump"), "-lelf", "-lptx", str(prefix / "lib" / "libggml-cuda.so")]

    facts = json.loads(subprocess.run([*ours, "--json"], capture_output=True, check=False).stdout)["facts"]
    listing = subprocess.run(theirs, capture_output=True, text=True, check=True).stdout
    listed = {
        f"{'sm' if kind == 'cubin' else 'compute'}_{arch}"
        for arch, kind in re.findall(r"sm_(\w+)\.(cubin|ptx)", listing)
    }
    found = {*facts["sass"], *facts["ptx"]}
    yield Row("inspect llama-cli: SASS and PTX", "cuobjdump's lists", ", ".join(sorted(found)), found == listed)

    mine, peer = paired(ours, theirs, rounds=11)
    ratio = peer.seconds / mine.seconds
    times = f"{mine.seconds:.2f} s against {peer.seconds:.2f} s: {ratio:.1f} times"
    yield Row("inspect llama-cli: time", "3 times as fast as cuobjdump -lelf -lptx", times, ratio >= 3)
    peaks = f"{mine.peak_mib:.0f} MiB against {peer.peak_mib:.0f} MiB"
    yield Row("inspect llama-cli: memory", "under 60 MiB", peaks, mine.peak_mib < 60)
