"""What the program behind a log adds to it."""

from __future__ import annotations

from functools import cached_property

from jetdoctor.app.binary_evidence import Finder, NoSuchBinaryError, Specimen, named_binary, with_drivers_answer
from jetdoctor.app.doctor import Doctor
from jetdoctor.app.provenance import machine_facts
from jetdoctor.app.survey import survey
from jetdoctor.engine import derive
from jetdoctor.model import Facts, InputError, Skipped, number, text, texts
from jetdoctor.probes import cpu, ollama

_MAX_BINARIES = 4
# All that a verdict on a binary depends on.
_MACHINE = ("compute_capability", "cuda_driver", "ptx_jit", "glibc", "jetson", "l4t", "same_machine")


class ProgramEvidence:
    """A binary that the user names must be readable. One that a log names counts where the target has it."""

    def __init__(self, doctor: Doctor, binary: str | None) -> None:
        self._doctor = doctor
        self._named = None if binary is None else named_binary(doctor, binary)
        self._logged: dict[str, Specimen | None] = {}
        self._judged: dict[tuple[object, ...], Facts] = {}
        self.skipped: list[Skipped] = []

    def added_to(self, run: Facts) -> Facts:
        """What the log states wins over what is on the disk today."""
        if text(run, "program") == "build":
            return run
        if text(run, "program") == "ollama" and "program_version" not in run and number(run, "same_machine"):
            run = {**self._installed_ollama, **run}
        specimen = self._named or self._specimen_in(run)
        if specimen is None:
            return run
        if self._doctor.host and number(run, "same_machine") != 0:
            run = {**self._cpu, **({} if "compute_capability" in derive(run) else self._gpu), **run}
        key = (specimen.program.path, *(run[name].value if name in run else None for name in ("gpu_name", *_MACHINE)))
        if key not in self._judged:
            self._judged[key] = specimen.facts(run, same_machine=number(run, "same_machine") != 0)
        own = self._judged[key]
        if self._named is None and _was_rebuilt(run, own):
            self._skip(specimen.program.path, "rebuilt since the log, which lists other architectures")
            return run
        return {**own, **run, "binary": own["binary"]}

    def _specimen_in(self, run: Facts) -> Specimen | None:
        name = text(run, "binary")
        # A path in a container's log is the container's.
        elsewhere = number(run, "same_machine") == 0 or ("logged_container" in run and not number(run, "in_container"))
        if name is None or elsewhere:
            return None
        if name not in self._logged and len(self._logged) < _MAX_BINARIES:
            self._logged[name] = None
            try:
                self._logged[name] = self._finder.read(name)
            except NoSuchBinaryError:
                pass
            except InputError as error:
                self._skip("the log's binary", str(error))
        return self._logged.get(name)

    def _skip(self, what: str, reason: str) -> None:
        if Skipped(what, reason) not in self.skipped:
            self.skipped.append(Skipped(what, reason))

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._doctor.needed_host("reading the log's binary"))

    @cached_property
    def _cpu(self) -> Facts:
        snapshot = self._doctor.needed_host("reading a binary").gather(cpu.PROBE.requests)
        return cpu.read(snapshot, self._doctor.board.facts)

    @cached_property
    def _gpu(self) -> Facts:
        """Only a Jetson's files name its GPU; elsewhere the driver does."""
        answer = with_drivers_answer(self._doctor, self._doctor.board)
        self.skipped += answer.skipped
        return {name: fact for name, fact in answer.facts.items() if name in ("compute_capability", "cuda_driver")}

    @cached_property
    def _installed_ollama(self) -> Facts:
        return machine_facts(survey(self._doctor.needed_host("looking for ollama"), (ollama.PROBE,)).facts)


def _was_rebuilt(run: Facts, own: Facts) -> bool:
    """A log lists bare architectures, whether they were built as SASS or as PTX."""
    logged, built = ({name.partition("_")[2].rstrip("af") for name in texts(f, "built_for")} for f in (run, own))
    return bool(logged) and ("built_for" in own or text(own, "runs") == "no-cuda") and logged != built
