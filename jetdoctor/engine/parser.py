"""One rule file to a Rule."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any, Callable, Mapping, TypeVar

from jetdoctor.engine.conditions import (
    ALWAYS,
    Condition,
    ConditionError,
    deferred_condition,
    parse_condition,
    unknown_fact,
)
from jetdoctor.engine.rule import Clue, Example, Remedy, Rule, Text, Trigger
from jetdoctor.engine.tables import Document, Table
from jetdoctor.engine.templates import check_template
from jetdoctor.model import Confidence, Evidence, Fact, Risk, Severity, Signature
from jetdoctor.model.vocabulary import VOCABULARY, Kind

FORMAT = 1

T = TypeVar("T")
_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
_CONFIDENCES: tuple[Confidence, ...] = ("certain", "likely", "possible")
_RISKS: tuple[Risk, ...] = ("advice", "safe", "disruptive")
_KINDS = {name: term.kind for name, term in VOCABULARY.items()}
_PYTHON_TYPES = {"text": (str,), "version": (str,), "number": (int, float), "flag": (bool,), "list": (list,)}
_ID = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_GROUP = re.compile(r"\(\?P<(\w+)>")
_RULE_KEYS = (
    *("format", "id", "summary", "severity", "confidence", "rank", "supersedes", "persists", "cleared_by", "show"),
    *("signature", "run", "host", "clue", "title", "why", "fix", "may_help", "wont_help", "to_confirm", "sources"),
    *("match", "no_match"),
)


@dataclass(frozen=True)
class Advice:
    """Fixes and sentences that several rules `use`, each with its variants."""

    fixes: Mapping[str, tuple[Remedy, ...]]
    texts: Mapping[str, tuple[Text, ...]]


def parse_advice(document: Document, known: Advice) -> Advice:
    root = _checked_root(document).allow("format", "fix", "text")
    reader = _Reader(_KINDS, known)
    fixes, texts = (Table(document, root.get(key, dict, {})) for key in ("fix", "text"))
    return Advice(
        {**known.fixes, **{name: tuple(reader.remedy(t, name) for t in fixes.tables(name)) for name in fixes.values}},
        {**known.texts, **{name: reader.texts(texts, name) for name in texts.values}},
    )


def parse_rule(document: Document, topic: str, advice: Advice) -> Rule:
    root = _checked_root(document).allow(*_RULE_KEYS)
    lines = root.tables("signature")
    captures: dict[str, Kind] = {name: "text" for t in lines for name in _GROUP.findall(t.get("regex", str, ""))}
    for name in captures.keys() & _KINDS.keys():
        raise document.error(f"the group `{name}` would hide the fact of that name", name)
    reader = _Reader({**_KINDS, **captures}, advice)
    severity, confidence = (
        root.choice("severity", _SEVERITIES, "error"),
        root.choice("confidence", _CONFIDENCES, "likely"),
    )
    log_triggers = [reader.trigger(table, severity, confidence) for table in (*lines, *root.tables("run"))]
    host_triggers = [reader.trigger(table, severity, confidence) for table in root.tables("host")]
    if not log_triggers and not host_triggers:
        raise document.error("a rule needs a [[signature]], a [[run]] or a [[host]]")
    return Rule(
        id=_identifier(root),
        path=document.path,
        topic=topic,
        summary=root.get("summary", str),
        rank=root.get("rank", int, 50),
        supersedes=root.strings("supersedes"),
        persists=root.get("persists", bool, False),
        cleared_by=reader.condition(root, "cleared_by") if "cleared_by" in root.values else None,
        show=reader.fact_names(root),
        log_triggers=tuple(log_triggers),
        host_triggers=tuple(host_triggers),
        clues=tuple(map(reader.clue, root.tables("clue"))),
        title=reader.texts(root, "title"),
        why=reader.texts(root, "why"),
        fixes=tuple(remedy for table in root.tables("fix") for remedy in reader.remedies(table)),
        may_help=reader.texts(root, "may_help"),
        wont_help=reader.texts(root, "wont_help"),
        to_confirm=reader.texts(root, "to_confirm"),
        sources=root.strings("sources"),
        examples=tuple(_example(table) for key in ("match", "no_match") for table in root.tables(key)),
    )


def _checked_root(document: Document) -> Table:
    root = document.root()
    if root.get("format", int) != FORMAT:
        raise document.error(f"this jetdoctor reads rule format {FORMAT}; a newer one may read this file", "format")
    return root


def _identifier(table: Table) -> str:
    identifier = table.get("id", str)
    if not _ID.fullmatch(identifier):
        raise table.document.error("an id is lower-case words joined by hyphens", f'"{identifier}"')
    return identifier


def _example(table: Table) -> Example:
    table.allow("log", "facts", "says")
    facts = {}
    for name, value in table.get("facts", dict, {}).items():
        if name not in _KINDS:
            raise table.document.error(str(unknown_fact(name, _KINDS)), name)
        if type(value) not in _PYTHON_TYPES[_KINDS[name]]:
            raise table.document.error(f"`{name}` is a {_KINDS[name]}", f"{name} =")
        value = tuple(map(str, value)) if isinstance(value, list) else value
        facts[name] = Fact(value, (Evidence("example", None, f"{name} = {value}"),))
    log = table.get("log", str) if "log" in table.values else None
    return Example(table.name == "match", log, facts, table.strings("says"))


@dataclass(frozen=True)
class _Reader:
    kinds: Mapping[str, Kind]
    advice: Advice

    def condition(self, table: Table, key: str = "when") -> Condition:
        if key not in table.values:
            return ALWAYS
        parse = deferred_condition if table.document.tested else parse_condition
        return self._checked(parse, table, table.get(key, str))

    def fact_names(self, table: Table) -> tuple[str, ...]:
        for name in table.strings("show"):
            if name not in self.kinds:
                raise table.document.error(str(unknown_fact(name, self.kinds)), name)
        return table.strings("show")

    def trigger(self, table: Table, severity: Severity, confidence: Confidence) -> Trigger:
        common = ("when", "severity", "confidence", "show")
        signature = None
        if table.name == "signature":
            table.allow("text", "regex", "unless", "outlives_load", *common)
            if not table.strings("text") or any("\n" in literal for literal in table.strings("text")):
                raise table.document.error("a signature needs `text`: words that stand on one line", "[signature]")
            regex, unless = (table.get(key, str, "") for key in ("regex", "unless"))
            signature = Signature(table.strings("text"), regex, unless, table.get("outlives_load", bool, False))
        else:
            table.allow(*common).get("when", str)
        return Trigger(
            signature,
            self.condition(table),
            table.choice("severity", _SEVERITIES, severity),
            table.choice("confidence", _CONFIDENCES, confidence),
            self.fact_names(table),
        )

    def clue(self, table: Table) -> Clue:
        table.allow("when", "confidence", "show").get("when", str)
        return Clue(self.condition(table), table.choice("confidence", _CONFIDENCES, "certain"), self.fact_names(table))

    def texts(self, parent: Table, key: str) -> tuple[Text, ...]:
        texts: list[Text] = []
        for table in parent.tables(key, shorthand="text"):
            when = self.condition(table.allow("when", "text", "use"))
            if "use" in table.values:
                texts += [replace(text, when=when & text.when) for text in _shared(table, self.advice.texts)]
            else:
                texts.append(Text(when, self._template(table, table.get("text", str))))
        return tuple(texts)

    def remedies(self, table: Table) -> list[Remedy]:
        if "use" not in table.values:
            return [self.remedy(table, _identifier(table))]
        when = self.condition(table.allow("use", "when"))
        return [replace(remedy, when=when & remedy.when) for remedy in _shared(table, self.advice.fixes)]

    def remedy(self, table: Table, identifier: str) -> Remedy:
        table.allow("id", "when", "title", "risk", "commands", "settings", "lasting", "unconfirmed")
        settings = Table(table.document, table.get("settings", dict, {}))
        return Remedy(
            table.get("id", str, identifier),
            self.condition(table),
            self._template(table, table.get("title", str)),
            table.choice("risk", _RISKS, "advice"),
            tuple(self._checked(check_template, table, command) for command in table.strings("commands")),
            {name: self._template(table, settings.get(name, str)) for name in settings.values},
            table.get("lasting", bool, False),
            table.get("unconfirmed", bool, False),
        )

    def _template(self, table: Table, source: str) -> str:
        return " ".join(self._checked(check_template, table, source).split())

    def _checked(self, parse: Callable[[str, Mapping[str, Kind]], T], table: Table, source: str) -> T:
        try:
            return parse(source, self.kinds)
        except ConditionError as error:
            first_line = source.strip().partition("\n")[0]
            raise table.document.error(str(error), first_line, error.culprit) from None


def _shared(table: Table, library: Mapping[str, tuple[Any, ...]]) -> tuple[Any, ...]:
    name = table.get("use", str)
    if name not in library:
        raise table.document.error(f"no shared advice is named `{name}`", f'"{name}"')
    return library[name]
