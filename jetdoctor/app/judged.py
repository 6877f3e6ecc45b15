"""What `check` makes of one installed program."""

from __future__ import annotations

from dataclasses import dataclass, field

from jetdoctor.model import Facts, Finding, Skipped, Topic, text


@dataclass(frozen=True)
class Judged:
    topic: Topic
    facts: Facts = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    @property
    def works(self) -> bool:
        return text(self.facts, "runs") in ("native", "jit") and all(f.severity != "error" for f in self.findings)
