"""Sizing's figures, handed to the rules as facts."""

from __future__ import annotations

from jetdoctor.app.doctor import Doctor
from jetdoctor.model import Facts
from jetdoctor.probes import Probe
from jetdoctor.sizing.allocation import judge_allocation


def with_memory_arithmetic(doctor: Doctor, facts: Facts) -> Facts:
    """Add what the arithmetic says about one run of a log."""
    return judge_allocation(facts)


def memory_probes(doctor: Doctor) -> tuple[Probe, ...]:
    """Return the probes that `check` runs after the board's."""
    return ()


def with_model(doctor: Doctor, facts: Facts, model: str | None) -> Facts:
    """Add whether `model` fits to the facts of `check`."""
    return facts
