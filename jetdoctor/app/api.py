"""The Python API. Keyword arguments are those of the command line: root, demo, no_host and so on."""

from __future__ import annotations

import os
from typing import Any, Sequence

from jetdoctor.app import check as checking
from jetdoctor.app import explain as explaining
from jetdoctor.app.causes import describe_cause
from jetdoctor.app.doctor import Doctor
from jetdoctor.app.log_sources import LogSource
from jetdoctor.app.targets import Target
from jetdoctor.model import Report
from jetdoctor.model.causes import Cause


def check(model: str | None = None, **options: Any) -> Report:
    """Probe the target and report what is or will be wrong."""
    with _doctor(**options) as doctor:
        return checking.check(doctor, model)


def explain(*logs: str | os.PathLike[str], binary: str | None = None, **options: Any) -> Report:
    """Diagnose log files; with none, the target's own logs."""
    with _doctor(**options) as doctor:
        return explaining.explain(doctor, [LogSource.of_path(os.fspath(log)) for log in logs], binary)


def explain_text(log: str | bytes, name: str = "log", **options: Any) -> Report:
    """Diagnose a log that is already in memory."""
    data = log.encode(errors="replace") if isinstance(log, str) else log
    with _doctor(**options) as doctor:
        return explaining.explain(doctor, [LogSource.of_bytes(name, data)])


def rules(rules: Sequence[str] = ()) -> list[Cause]:
    """Return every cause that the built-in rules, and those in the folders `rules`, can name."""
    with _doctor(rules=rules, no_host=True) as doctor:
        return [describe_cause(rule) for rule in doctor.rules]


def _doctor(rules: Sequence[str] = (), ignore: Sequence[str] = (), **target: Any) -> Doctor:
    return Doctor(Target(**target), rules, ignore)
