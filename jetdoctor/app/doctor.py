"""What every use case starts from: a target, the rules, and the causes to ignore."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Iterable, Sequence

from jetdoctor.app.data import packaged_folder
from jetdoctor.app.targets import Target, open_host
from jetdoctor.hosts import Host
from jetdoctor.model import Finding, InputError
from jetdoctor.model.errors import suggestion

if TYPE_CHECKING:
    from jetdoctor.app.survey import Survey
    from jetdoctor.engine import Rule, RuleSet


class Doctor:
    """Use it in a `with` block, which releases the target. Nothing is imported or probed before it is needed."""

    def __init__(self, target: Target, rule_folders: Sequence[str] = (), ignore: Sequence[str] = ()) -> None:
        self.target = target
        self.host = open_host(target)
        self._rule_folders = rule_folders
        self._ignore = ignore
        self._rules: RuleSet | None = None
        self._loading = Lock()

    def __enter__(self) -> Doctor:
        return self

    def __exit__(self, *_: object) -> None:
        if self.host:
            self.host.close()

    @cached_property
    def rules(self) -> RuleSet:
        """One set for all threads: a log's hits count only for the signatures that it was read with."""
        from jetdoctor.app.settings import own_rule_folders
        from jetdoctor.engine import load_rules

        with self._loading:  # since Python 3.12, cached_property has no lock of its own
            if self._rules is None:
                folders = [*own_rule_folders(), *map(Path, self._rule_folders)]
                self._rules = load_rules(packaged_folder("rules"), folders)
            return self._rules

    @cached_property
    def board(self) -> Survey:
        """The board as first probed; empty with no host. `check` always probes afresh."""
        from jetdoctor.app.survey import Survey, survey
        from jetdoctor.probes import BOARD_PROBES

        return survey(self.host, BOARD_PROBES) if self.host else Survey()

    def needed_host(self, job: str) -> Host:
        if self.host is None:
            raise InputError(f"{job} needs a machine to look at, so it cannot go with --no-host")
        return self.host

    def rule(self, cause: str) -> Rule:
        if cause not in self.rules.by_id:
            hint = suggestion(cause, self.rules.by_id) or "; `jetdoctor rules` lists them"
            raise InputError(f"no cause has the id `{cause}`{hint}")
        return self.rules.by_id[cause]

    def with_ignored_lowered(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        from jetdoctor.app.settings import ignored_causes

        ignored = {*(self.rule(cause).id for cause in self._ignore), *ignored_causes()}
        lowered = (
            replace(f, severity="info", note="Ignored, as you asked.") if f.id in ignored and f.is_problem else f
            for f in findings
        )
        return tuple(sorted(lowered, key=lambda finding: not finding.is_problem))
