"""`fit`'s answer as findings, for its exit status and for scripts."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator, Sequence

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.model_files import OpenModel, describe_cut
from jetdoctor.engine import RuleSet, judge_host
from jetdoctor.model import Evidence, Facts, Finding, Fix, text
from jetdoctor.model.fitting import Change

_CAUSES = {"weights": "model-too-large", "context": "context-too-large", "held": "gpu-memory-held"}
# A file no longer than this, and than a third of the whole, was cut on purpose: to size it before a download.
_SAMPLE_BYTES = 128 << 20


def findings_of(doctor: Doctor, opened: OpenModel, facts: Facts, changes: Sequence[Change]) -> tuple[Finding, ...]:
    return doctor.with_ignored_lowered([*_too_large(doctor, facts, changes), *_cut_short(opened)])


def _too_large(doctor: Doctor, facts: Facts, changes: Sequence[Change]) -> Iterator[Finding]:
    """The rule words the cause. Its fix is to run `fit`, so the changes take that place."""
    cause = _CAUSES.get(text(facts, "fit_verdict") or "")
    if cause:
        fixes = tuple(Fix(c.id, c.title, "advice", c.commands) for c in changes if c.needed and "fit_changes" in facts)
        for finding in judge_host(RuleSet({cause: doctor.rule(cause)}), facts).findings:
            yield replace(finding, fixes=fixes)


def _cut_short(opened: OpenModel) -> Iterator[Finding]:
    cut = opened.cut_files
    if not cut:
        return
    on_purpose = all(header.file_bytes <= min(_SAMPLE_BYTES, header.whole_bytes // 3) for _, header in cut)
    yield Finding(
        id="model-file-damaged",
        severity="info" if on_purpose else "error",
        confidence="certain",
        title="this is only the start of the model" if on_purpose else "the model file is cut short",
        why="The header is whole, so the figures hold for the complete download. This file itself will not load.",
        evidence=tuple(Evidence(path, None, describe_cut(header)) for path, header in cut),
        fixes=()
        if on_purpose
        else (Fix("download-again", "finish the download, or repeat it", "advice", lasting=True),),
    )
