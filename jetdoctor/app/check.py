"""What is, or will be, wrong with the target."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.judged import Judged
from jetdoctor.app.memory_evidence import memory_probes
from jetdoctor.app.survey import Survey, survey
from jetdoctor.engine import derive, judge_host
from jetdoctor.engine.matching import SEVERITY_ORDER
from jetdoctor.model import Facts, Finding, Report, Topic, number
from jetdoctor.probes import BOARD_PROBES, Probe, driver
from jetdoctor.probes.programs import PROGRAM_PROBES

_NO_JETSON = (
    "This is no Jetson, so only what any Linux shows was checked. `jetdoctor check --demo` shows a sample board."
)
_NO_LLAMA = Judged(Topic("llama.cpp", "none found; --binary names one", "unknown"))
_CONTAINED = {"llama.cpp": "llama_in_container", "ollama": "ollama_in_container"}
_IN_A_CONTAINER = "{} runs in a container, whose files were not read. Add --host docker://NAME to read them."


def check_probes(doctor: Doctor) -> tuple[Probe, ...]:
    """The sample board has no driver to ask."""
    programs = (probe for probe in PROGRAM_PROBES if not (doctor.target.demo and probe is driver.PROBE))
    return (*BOARD_PROBES, *memory_probes(doctor), *programs)


def check(doctor: Doctor, model: str | None = None, binary: str | None = None) -> Report:
    """With `binary`, that program is judged in place of the llama.cpp builds that would be found."""
    found = survey(doctor.needed_host("check"), check_probes(doctor))
    facts, of_model = _model(doctor, derive(found.facts), model)
    # Each program meets the rules by itself, so that the advice is worded for it.
    board = {name: fact for name, fact in facts.items() if not name.startswith("ollama")}
    llamas, ollamas = _programs(doctor, found, board, binary)
    programs = [*llamas, *ollamas]
    contained = (name for name, fact in _CONTAINED.items() if fact in facts)
    of_board = doctor.with_ignored_lowered((*judge_host(doctor.rules, board).findings, *of_model))
    leading = next((one for one in llamas if any(f.is_problem for f in one.findings) or one.works), llamas[0])
    return Report(
        {**facts, **{name: fact for name, fact in leading.facts.items() if name != "program"}},
        _merged(doctor, of_board, programs),
        skipped=(*found.skipped, *(skipped for one in programs for skipped in one.skipped)),
        notes=(*(() if number(facts, "jetson") else (_NO_JETSON,)), *map(_IN_A_CONTAINER.format, contained)),
        topics=(*_marked(found, of_board), *(one.topic for one in programs)),
    )


def _model(doctor: Doctor, board: Facts, model: str | None) -> tuple[Facts, tuple[Finding, ...]]:
    """The sizing code is imported only when there is work for it."""
    if model is None:
        return board, ()
    from jetdoctor.app.model_verdict import with_model

    return with_model(doctor, board, model)


def _programs(doctor: Doctor, found: Survey, board: Facts, binary: str | None) -> tuple[list[Judged], list[Judged]]:
    """Return the llama.cpp builds, and ollama. The binary reader is imported only when there is work for it."""
    has_ollama = any(name.startswith("ollama_") for name in found.facts)
    if binary is None and "llama_programs" not in board and not has_ollama:
        return [_NO_LLAMA], []
    from jetdoctor.app.installed import judge_llamas, judge_named, judge_ollama

    llamas = judge_llamas(doctor, found, board) if binary is None else [judge_named(doctor, board, binary)]
    return llamas or [_NO_LLAMA], [judge_ollama(doctor, found, board)] if has_ollama else []


def _merged(doctor: Doctor, of_board: Sequence[Finding], programs: Sequence[Judged]) -> tuple[Finding, ...]:
    """A program's finding stands in for the board's finding of the same cause, whose evidence it includes."""
    specific = [finding for one in programs for finding in one.findings]
    general = (
        finding
        for finding in of_board
        if not any(f.id == finding.id and f.is_problem and set(finding.evidence) <= set(f.evidence) for f in specific)
    )

    def weight(finding: Finding) -> tuple[bool, bool, int, int]:
        severity, rank = SEVERITY_ORDER.index(finding.severity), doctor.rules.by_id[finding.id].rank
        return not finding.is_problem, finding.confidence == "possible", severity, -rank

    distinct: dict[object, Finding] = {}
    for finding in sorted((*general, *specific), key=weight):  # two builds can meet one faulty library
        distinct.setdefault((finding.id, finding.evidence), finding)
    return tuple(distinct.values())


def _marked(found: Survey, findings: Sequence[Finding]) -> tuple[Topic, ...]:
    """Give each of the board's topics the severity of the worst finding that rests on it."""
    topics = {topic.name: topic for topic in found.topics if topic.name != "ollama"}
    for finding in reversed(findings):
        name = found.topic_of.get(finding.evidence[0]) if finding.evidence else None
        if name in topics and finding.severity != "info":
            topics[name] = replace(topics[name], state=finding.severity)
    return tuple(topics.values())
