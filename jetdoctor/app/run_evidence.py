"""Complete each run's facts with what follows from them, before the rules see it."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.memory_evidence import with_memory_arithmetic
from jetdoctor.engine import derive
from jetdoctor.model import Run, Skipped


def completed(
    doctor: Doctor, logs: Sequence[Sequence[Run]], binary: str | None
) -> tuple[list[list[Run]], tuple[Skipped, ...]]:
    """Return the runs, and the evidence that could not be had."""
    return [
        [replace(run, facts=with_memory_arithmetic(doctor, derive(run.facts))) for run in runs] for runs in logs
    ], ()
