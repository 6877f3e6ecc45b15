"""One diagnosis on many targets at once, grouped by cause."""

from __future__ import annotations

import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from typing import Any, Callable, Sequence

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.survey import Survey
from jetdoctor.app.targets import Target
from jetdoctor.model import Evidence, Finding, InputError, Report, Skipped, Status

# Below the ten unauthenticated connections that sshd allows by default, should all go through one jump host.
AT_ONCE = 8
_SEVERITIES = ("error", "warning", "info")


@dataclass(frozen=True)
class Outcome:
    """A target's report, or why there is none."""

    target: str
    report: Report | None = None
    error: str | None = None


@dataclass(frozen=True)
class Group:
    """The targets that share a cause. `finding` is the first one's."""

    finding: Finding
    targets: tuple[str, ...]


@dataclass(frozen=True)
class Fleet:
    outcomes: tuple[Outcome, ...]

    @property
    def reports(self) -> dict[str, Report]:
        return {outcome.target: outcome.report for outcome in self.outcomes if outcome.report}

    @property
    def failures(self) -> dict[str, str]:
        return {outcome.target: outcome.error for outcome in self.outcomes if outcome.error}

    @property
    def groups(self) -> list[Group]:
        """The worst first, and among equals the most widespread."""
        members: dict[tuple[str, str], dict[str, Finding]] = {}
        for target, report in self.reports.items():
            for finding in report.findings:
                members.setdefault((finding.id, finding.severity), {}).setdefault(target, finding)
        groups = (Group(next(iter(found.values())), tuple(found)) for found in members.values())
        return sorted(groups, key=lambda group: (_SEVERITIES.index(group.finding.severity), -len(group.targets)))

    def having(self, status: Status) -> list[str]:
        return [target for target, report in self.reports.items() if report.status == status]

    @property
    def exit_status(self) -> int:
        """A problem found outranks a target that could not be read; neither passes for health."""
        return 1 if self.having("problems") else 2 if self.failures else 3 if self.having("unexplained") else 0

    def to_dict(self) -> dict[str, Any]:
        """Return a single report's keys, with a finding for each cause, and each target's own report."""
        groups = self.groups
        unexplained = (
            Evidence(f"{target} {line.source}", line.line, line.text)
            for target, report in self.reports.items()
            for line in report.unexplained
        )
        skipped = (Skipped(target, error) for target, error in self.failures.items())
        whole = Report({}, tuple(group.finding for group in groups), tuple(unexplained), tuple(skipped)).to_dict()
        for finding, group in zip(whole["findings"], groups):
            finding["targets"] = list(group.targets)
        whole["status"] = {0: "ok", 3: "unexplained"}.get(self.exit_status, "problems")
        whole["targets"] = [
            {"target": outcome.target, "error": outcome.error, "report": outcome.report and outcome.report.to_dict()}
            for outcome in self.outcomes
        ]
        return whole


class _Member(Doctor):
    """Before Python 3.12 a cached_property has one lock for all instances, and a slow board would hold up the rest."""

    _board: Survey | None = None

    @property
    def board(self) -> Survey:
        if self._board is None:
            self._board = vars(Doctor)["board"].func(self)
        return self._board


def diagnose_fleet(
    targets: Sequence[Target],
    diagnose: Callable[[Doctor], Report],
    rule_folders: Sequence[str] = (),
    ignore: Sequence[str] = (),
    progress: Callable[[Outcome], None] = lambda outcome: None,
) -> Fleet:
    """`progress` hears of each target as it finishes, on the caller's thread."""
    # A mistyped address, rule or id is the user's to mend, before any target is asked. Prompts would interleave.
    doctors = [_Member(replace(target, may_prompt=False), rule_folders, ignore) for target in targets]
    doctors[0].with_ignored_lowered(())
    waiting: SimpleQueue[int] = SimpleQueue()
    finished: SimpleQueue[tuple[int, Outcome]] = SimpleQueue()
    for position, doctor in enumerate(doctors):
        doctor.rules = doctors[0].rules
        waiting.put(position)

    def work() -> None:
        with suppress(Empty):
            while True:
                position = waiting.get_nowait()
                finished.put((position, _outcome(doctors[position], diagnose)))

    outcomes: dict[int, Outcome] = {}
    try:
        for _ in doctors[:AT_ONCE]:
            threading.Thread(target=work, daemon=True).start()
        while len(outcomes) < len(doctors):
            position, outcomes[position] = finished.get()
            progress(outcomes[position])
    finally:
        with suppress(Empty):
            while True:
                waiting.get_nowait()
        for doctor in doctors:
            doctor.__exit__()
    return Fleet(tuple(outcomes[position] for position in range(len(doctors))))


def _outcome(doctor: Doctor, diagnose: Callable[[Doctor], Report]) -> Outcome:
    name = doctor.host.name if doctor.host else "no host"
    try:
        with doctor:
            return Outcome(name, diagnose(doctor))
    except InputError as error:
        return Outcome(name, error=str(error))
    except Exception as error:  # one strange board never ends the run
        return Outcome(name, error=f"internal error ({type(error).__name__}: {error})")
