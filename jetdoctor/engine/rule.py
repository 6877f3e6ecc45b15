"""A rule, once loaded and checked. docs/rules.md describes the file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator, Mapping

from jetdoctor.engine.conditions import Condition
from jetdoctor.model import Confidence, Facts, Risk, Severity, Signature


@dataclass(frozen=True)
class Trigger:
    """One way for a rule to fire: a log line, or (with no signature) facts alone."""

    signature: Signature | None
    when: Condition
    severity: Severity
    confidence: Confidence
    show: tuple[str, ...]


@dataclass(frozen=True)
class Clue:
    when: Condition
    confidence: Confidence
    show: tuple[str, ...]


@dataclass(frozen=True)
class Text:
    when: Condition
    template: str


@dataclass(frozen=True)
class Remedy:
    id: str
    when: Condition
    title: str
    risk: Risk
    commands: tuple[str, ...]
    settings: Mapping[str, str]
    lasting: bool
    unconfirmed: bool


@dataclass(frozen=True)
class Example:
    matches: bool
    log: str | None
    facts: Facts
    says: tuple[str, ...]


@dataclass(frozen=True)
class Rule:
    id: str
    path: str
    topic: str
    summary: str
    rank: int
    supersedes: tuple[str, ...]
    persists: bool
    cleared_by: Condition | None
    show: tuple[str, ...]
    log_triggers: tuple[Trigger, ...]
    host_triggers: tuple[Trigger, ...]
    clues: tuple[Clue, ...]
    title: tuple[Text, ...]
    why: tuple[Text, ...]
    fixes: tuple[Remedy, ...]
    may_help: tuple[Text, ...]
    wont_help: tuple[Text, ...]
    to_confirm: tuple[Text, ...]
    sources: tuple[str, ...]
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class RuleSet:
    by_id: Mapping[str, Rule]

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.by_id.values())

    @property
    def signatures(self) -> list[Signature]:
        return [trigger.signature for rule in self for trigger in rule.log_triggers if trigger.signature]
