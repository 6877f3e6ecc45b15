"""Where the target's memory is now."""

from __future__ import annotations

import sys
from importlib.util import find_spec

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.survey import gather, read_replies
from jetdoctor.hosts.live_processes import live_processes
from jetdoctor.model import Facts
from jetdoctor.model.ledger import Ledger
from jetdoctor.probes import limits, memory, nvmap
from jetdoctor.probes.ledger import LedgerReader, ledger_facts
from jetdoctor.probes.processes import STATUS_LINES, jtop_command

# jetson-stats installs itself into the system's Python, which need not be ours.
_SYSTEM_PYTHON = "/usr/bin/python3"


def ledger(doctor: Doctor) -> Ledger | None:
    """Sample the target afresh. None where it shows no /proc/meminfo, as a mounted root file system does not."""
    return sample_memory(doctor)[0]


def sample_memory(doctor: Doctor) -> tuple[Ledger | None, Facts]:
    """Return the ledger, and the facts about memory and its limits at the same moment."""
    reader, probes = ledger_reader(doctor), (memory.PROBE, limits.PROBE)
    snapshot = gather(doctor.needed_host("the memory ledger"), (*probes, nvmap.PROBE, reader.probe))
    found = reader.ledger(snapshot, doctor.board.facts)
    return found, {**read_replies(snapshot, probes).facts, **(ledger_facts(found) if found else {})}


def ledger_reader(doctor: Doctor) -> LedgerReader:
    kind = doctor.needed_host("the memory ledger").kind
    if kind == "local":
        jtop = jtop_command(sys.executable if find_spec("jtop") else _SYSTEM_PYTHON)
        return LedgerReader(None, jtop, live_processes) if find_spec("psutil") else LedgerReader(jtop=jtop)
    return LedgerReader() if kind == "tree" else LedgerReader(STATUS_LINES, jtop_command(_SYSTEM_PYTHON))
