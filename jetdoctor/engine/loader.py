"""Folders of rule files to a RuleSet."""

from __future__ import annotations

import re
from typing import Iterable, Iterator, Protocol, Sequence

from jetdoctor.engine.parser import Advice, parse_advice, parse_rule
from jetdoctor.engine.rule import Rule, RuleSet
from jetdoctor.engine.tables import Document
from jetdoctor.model import InputError
from jetdoctor.model.errors import reason_of

ADVICE_FOLDER = "advice"
MAX_RULE_BYTES = 1 << 20
_MAX_DEPTH = 4


class Folder(Protocol):
    """What pathlib.Path and zipfile.Path have in common."""

    @property
    def name(self) -> str: ...
    def is_dir(self) -> bool: ...
    def is_file(self) -> bool: ...
    def iterdir(self) -> Iterable[Folder]: ...
    def read_bytes(self) -> bytes: ...


def load_rules(built_in: Folder, users: Sequence[Folder] = ()) -> RuleSet:
    """Load and check every rule. A user's rule replaces a built-in one of the same id."""
    advice = Advice({}, {})
    rules: dict[str, Rule] = {}
    sources: dict[str, Document] = {}
    for folder in (built_in, *users):
        documents = list(_documents(folder, _MAX_DEPTH, tested=folder is built_in))
        for topic, document in documents:
            if topic == ADVICE_FOLDER:
                advice = parse_advice(document, advice)
        own: dict[str, Rule] = {}
        for topic, document in documents:
            if topic != ADVICE_FOLDER:
                rule = parse_rule(document, topic, advice)
                if rule.id in own:
                    raise document.error(f"the id `{rule.id}` is taken by {own[rule.id].path}", f'"{rule.id}"')
                if not document.tested:
                    _compile_patterns(rule, document)
                own[rule.id], sources[rule.id] = rule, document
        rules.update(own)
    for rule in rules.values():
        for other in rule.supersedes:
            if other not in rules:
                raise sources[rule.id].error(f"no rule has the id `{other}`", f'"{other}"')
    return RuleSet(rules)


def _documents(folder: Folder, depth: int, tested: bool) -> Iterator[tuple[str, Document]]:
    entry = folder
    try:
        for entry in sorted(folder.iterdir(), key=lambda child: child.name):
            if entry.name.startswith("."):
                continue
            if entry.name.endswith(".toml") and entry.is_file():
                data = entry.read_bytes()
                if len(data) > MAX_RULE_BYTES:
                    raise InputError(f"{entry}: a rule file may have {MAX_RULE_BYTES >> 20} MiB at most")
                yield folder.name, Document(str(entry), data.decode("utf-8-sig"), tested)
            elif depth and entry.is_dir():
                yield from _documents(entry, depth - 1, tested)
    except OSError as error:
        raise InputError(f"cannot read rules from {entry}: {reason_of(error)}") from None
    except UnicodeDecodeError:
        raise InputError(f"{entry}: a rule file must be saved as UTF-8") from None


def _compile_patterns(rule: Rule, document: Document) -> None:
    for signature in filter(None, (trigger.signature for trigger in rule.log_triggers)):
        for pattern in (signature.regex, signature.unless):
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                raise document.error(f"not a valid regular expression: {error}", pattern) from None
