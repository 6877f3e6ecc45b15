"""Find a binary that the user or a log names, read it, and put its facts to the rules."""

from __future__ import annotations

import os
import posixpath
from dataclasses import dataclass, replace
from typing import Iterable

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.survey import Survey, survey
from jetdoctor.binaries.facts import program_facts
from jetdoctor.binaries.loader import Search
from jetdoctor.binaries.program import Program, read_program
from jetdoctor.binaries.shelf import Shelf
from jetdoctor.engine import RuleSet, derive, judge_host
from jetdoctor.hosts import Host, List
from jetdoctor.hosts.local import LocalHost
from jetdoctor.hosts.requests import literal
from jetdoctor.model import Evidence, Facts, Finding, InputError
from jetdoctor.probes import driver
from jetdoctor.probes.common import ENVIRONMENT, environment

_WORKING_FOLDER = List("/proc/self/cwd")


class NoSuchBinaryError(InputError):
    pass


@dataclass(frozen=True)
class Specimen:
    program: Program
    shelf: Shelf
    on_target: bool

    def facts(self, machine: Facts, same_machine: bool = True) -> Facts:
        """Return the binary's own facts, judged for `machine`."""
        return program_facts(self.program, self.shelf, derive(machine), self.on_target and same_machine)


class Finder:
    """Finds binaries as a shell on the target would."""

    def __init__(self, host: Host, on_target: bool = True) -> None:
        self._shelf, self._on_target = Shelf(host), on_target
        snapshot = host.gather([ENVIRONMENT, _WORKING_FOLDER])
        folder = snapshot.entries.get(_WORKING_FOLDER.pattern)
        self._folder = folder.real_path if folder and folder.real_path else "/"
        self._variables = environment(snapshot)

    def read(self, name: str, library_path: str | None = None, runners: tuple[str, ...] | None = None) -> Specimen:
        """`library_path` stands in for the caller's LD_LIBRARY_PATH."""
        if name.startswith("~/") and "HOME" in self._variables:
            name = self._variables["HOME"] + name[1:]
        folders = [self._folder, *([] if "/" in name else self._variables.get("PATH", "").split(":"))]
        paths = [_tidy(posixpath.join(self._folder, folder, name)) for folder in folders if name and "\0" not in name]
        snapshot = self._shelf.host.gather([List(literal(path)) for path in paths])
        path = next((path for path in paths if path in snapshot.entries), None)
        if path is None:
            refusal = snapshot.failures.get(List(literal(paths[0]))) if paths else None
            if refusal:
                raise InputError(f"cannot read {refusal}")
            where = "" if self._shelf.host.kind == "local" else f" in {self._shelf.host.name}"
            raise NoSuchBinaryError(f"{name or 'an empty name'}: no such file or folder{where}")
        listed = self._variables.get("LD_LIBRARY_PATH", "") if library_path is None else library_path
        search = Search(tuple(listed.replace(";", ":").split(":")) if listed else (), self._folder, runners)
        return Specimen(read_program(self._shelf, path, snapshot.entries[path], search), self._shelf, self._on_target)


def _tidy(path: str) -> str:
    return "/" + "/".join(part for part in path.split("/") if part not in ("", "."))


def named_binary(doctor: Doctor, name: str) -> Specimen:
    """Look on the target first. A file that only this machine has is judged for the target, without its libraries."""
    name, root = os.fspath(name), doctor.target.root
    if doctor.host is None:
        return Finder(LocalHost(), on_target=False).read(name)
    if root is not None and f"{os.path.abspath(name)}/".startswith(os.path.join(os.path.abspath(root), "")):
        name = "/" + os.path.relpath(name, root)
    try:
        return Finder(doctor.host).read(name)
    except NoSuchBinaryError:
        if doctor.host.kind == "local" or not os.path.exists(name):
            raise
    return Finder(LocalHost(), on_target=False).read(name)


def with_drivers_answer(doctor: Doctor, board: Survey) -> Survey:
    """Add the GPU's compute capability and the driver's version, where the driver gives them."""
    probe = replace(driver.IDENTITY_PROBE, read=lambda snapshot, _: driver.IDENTITY_PROBE.read(snapshot, board.facts))
    answer = survey(doctor.needed_host("asking the driver"), (probe,))
    return Survey({**board.facts, **answer.facts}, skipped=answer.skipped)


def findings_from(doctor: Doctor, machine: Facts, own: Facts, grounds: Iterable[Evidence] = ()) -> tuple[Finding, ...]:
    """Return the findings that rest on a program's `own` facts, or on `grounds`; the board's other faults stay out."""
    facts = derive({**machine, **own})
    cited = {*grounds, *(evidence for fact in own.values() for evidence in fact.evidence)}
    alone = (found for rule in doctor.rules for found in judge_host(RuleSet({rule.id: rule}), facts).findings)
    bearing = {found.id: doctor.rules.by_id[found.id] for found in alone if cited.intersection(found.evidence)}
    return judge_host(RuleSet(bearing), facts).findings
