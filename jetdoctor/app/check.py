"""What is, or will be, wrong with the target."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.memory_evidence import memory_probes, with_model
from jetdoctor.app.survey import Survey, survey
from jetdoctor.engine import derive, judge_host
from jetdoctor.model import Finding, Report, Topic, number
from jetdoctor.probes import BOARD_PROBES

_NO_JETSON = (
    "This is no Jetson, so only what any Linux shows was checked. `jetdoctor check --demo` shows a sample board."
)


def check(doctor: Doctor, model: str | None = None) -> Report:
    found = survey(doctor.needed_host("check"), (*BOARD_PROBES, *memory_probes(doctor)))
    facts = with_model(doctor, derive(found.facts), model)
    findings = doctor.with_ignored_lowered(judge_host(doctor.rules, facts).findings)
    notes = () if number(facts, "jetson") else (_NO_JETSON,)
    return Report(facts, findings, skipped=found.skipped, notes=notes, topics=_marked(found, findings))


def _marked(found: Survey, findings: Sequence[Finding]) -> tuple[Topic, ...]:
    """Give each topic the severity of the worst finding that rests on it."""
    topics = {topic.name: topic for topic in found.topics}
    for finding in reversed(findings):
        name = found.topic_of.get(finding.evidence[0]) if finding.evidence else None
        if name and finding.severity != "info":
            topics[name] = replace(topics[name], state=finding.severity)
    return tuple(topics.values())
