"""The few figures that are cheap enough to watch: GPU load, temperature, swap and free memory."""

from __future__ import annotations

from dataclasses import replace

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.survey import survey
from jetdoctor.hosts import Read
from jetdoctor.model import Facts
from jetdoctor.probes import gpu, memory, swap, thermal

# Trip points are most of a board's thermal files, and never change.
_TEMPERATURES = tuple(r for r in thermal.PROBE.requests if not (isinstance(r, Read) and "trip_point" in r.pattern))
_PROBES = (memory.PROBE, swap.PROBE, gpu.PROBE, replace(thermal.PROBE, requests=_TEMPERATURES))


def vitals(doctor: Doctor) -> Facts:
    """Sample the target afresh, in one round trip."""
    return survey(doctor.needed_host("watching memory"), _PROBES).facts
