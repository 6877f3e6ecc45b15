"""What a shell between jetdoctor and the target costs, and what a bundle costs."""

from __future__ import annotations

import subprocess
from pathlib import Path
from typing import Iterator

from benchmarks.measure import JETDOCTOR, Row, needed, paired
from tests.support.sshd import serving

_LOG_LINE = "Nov 27 16:54:54 shed ollama[7008]: [GIN] 2025/11/27 | 200 | 2.4ms | 192.168.1.{} | POST /api/chat\n"


def rows(work: Path) -> Iterator[Row]:
    needed("ssh", "apt install openssh-client openssh-server")
    script, log = work / "collect.sh", work / "journal.log"
    script.write_bytes(subprocess.check_output([JETDOCTOR, "collect", "--script"]))
    log.write_text("".join(_LOG_LINE.format(number % 200) for number in range(20_000)))
    with serving(work / "sshd") as server:
        over_ssh = ["env", f"PATH={server.env['PATH']}", JETDOCTOR, "check", "--host", server.url]
        works = {
            "check over SSH on loopback, login included": (over_ssh, 3),
            "collect, redacting a log of 20,000 lines": ([JETDOCTOR, "collect", "-o", f"{work}/a.gz", str(log)], 10),
            "the same by the collector script": (["sh", str(script), "-o", f"{work}/b.gz", str(log)], 10),
        }
        for name, (command, limit_s) in works.items():
            (cost,) = paired(command, rounds=5)
            yield Row(name, f"under {limit_s} s", f"{cost.seconds:.2f} s", cost.seconds < limit_s)
