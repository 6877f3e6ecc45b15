"""Diagnose logs, with the target's facts where they apply."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator, Sequence

from jetdoctor.app.completed_runs import completed
from jetdoctor.app.doctor import Doctor
from jetdoctor.app.log_sources import LogSource
from jetdoctor.app.memory_evidence import speed_notes
from jetdoctor.app.own_logs import own_logs
from jetdoctor.app.provenance import difference
from jetdoctor.app.story import share_facts, with_host
from jetdoctor.engine import judge_runs
from jetdoctor.logs import LogReader
from jetdoctor.model import Facts, InputError, Report, Run, Skipped, number, text
from jetdoctor.model.vocabulary import VOCABULARY


def explain(doctor: Doctor, sources: Sequence[LogSource] = (), binary: str | None = None) -> Report:
    """Diagnose `sources`, or with none the target's own logs."""
    unread: list[Skipped] = []
    if not sources:
        sources, unread = own_logs(doctor)
    if not sources:
        reasons = "; ".join(f"{log.probe}: {log.reason}" for log in unread)
        raise InputError(f"found no log ({reasons}); name a file, pipe one into `jetdoctor explain -`, or try --demo")
    logs = [read_log(doctor, source).runs() for source in sources]
    report = diagnose(doctor, logs, all(source.hosts_own for source in sources), binary)
    return replace(report, skipped=(*unread, *report.skipped))


def new_reader(doctor: Doctor, name: str) -> LogReader:
    """Return a reader to feed, for a log that is still being written."""
    return LogReader(name, doctor.rules.signatures)


def read_log(doctor: Doctor, source: LogSource) -> LogReader:
    reader = new_reader(doctor, source.name)
    for chunk in source.chunks():
        reader.feed(chunk)
    reader.finish()
    return reader


def diagnose(
    doctor: Doctor, logs: Sequence[Sequence[Run]], hosts_own: bool = False, binary: str | None = None
) -> Report:
    """Judge the runs of one or more logs. `hosts_own` says that the target is known to have written them."""
    host = doctor.board.facts
    told = [[with_host(run, host, hosts_own) for run in runs] for runs in share_facts(logs)]
    told, skipped = completed(doctor, told, binary)
    verdict = judge_runs(doctor.rules, told)
    runs = [run for log in told for run in log]
    facts = _headline_facts(runs, verdict.leading_run)
    notes = [*_assumptions(doctor, facts, hosts_own), *verdict.notes, *speed_notes(facts)]
    if not verdict.findings and not verdict.unexplained:
        notes += _doubts(runs)
    findings = doctor.with_ignored_lowered(verdict.findings)
    return Report(facts, findings, verdict.unexplained, skipped, tuple(notes))


def _headline_facts(runs: Sequence[Run], leading: Run | None) -> Facts:
    """Return the leading run's facts. A client's error or a bare prompt names no program; its neighbours do."""
    leading = leading or next((run for run in reversed(runs) if "program" in run.facts), runs[-1])
    program = text(leading.facts, "program")
    kin = (run for run in runs if program is None or text(run.facts, "program") == program)
    around = {name: f for run in kin for name, f in run.facts.items() if VOCABULARY[name].life == "process"}
    return {**around, **leading.facts}


def _assumptions(doctor: Doctor, facts: Facts, hosts_own: bool) -> Iterator[str]:
    host = doctor.board.facts
    if hosts_own or doctor.host is None or not number(host, "jetson"):
        return
    name = doctor.host.name
    differs = difference(facts, host)
    if differs:
        yield (
            f"The log is from another machine, or from before an upgrade: it shows {differs[0]}, and {name} "
            f"shows {differs[1]}. Only the log's own facts were used."
        )
    else:
        yield f"Assumed that the log is from {name}: nothing in it says otherwise. If it is not, add --no-host."


def _doubts(runs: Sequence[Run]) -> Iterator[str]:
    """Say what a clean result does not show."""
    if not any("program" in run.facts for run in runs):
        yield "No line of llama.cpp, ollama or a build was recognised. They log to standard error: save it with 2>&1."
    elif not any(number(run.facts, "succeeded") or "configured" in run.facts for run in runs):
        yield "The log ends before a model loads or a build finishes. If the program died here, look at `sudo dmesg`."
    elif not any("uses_gpu" in run.facts or text(run.facts, "program") == "build" for run in runs):
        yield "The log does not say whether the GPU did the work. llama.cpp tells with -v, and ollama with `ollama ps`."
