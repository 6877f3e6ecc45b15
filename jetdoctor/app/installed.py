"""Judge the llama.cpp builds and the ollama that the probes found."""

from __future__ import annotations

from dataclasses import replace

from jetdoctor.app.binary_evidence import Finder, Specimen, findings_from, named_binary
from jetdoctor.app.binary_wording import code_line, obstacle, state_of, verdict_line
from jetdoctor.app.doctor import Doctor
from jetdoctor.app.judged import Judged
from jetdoctor.app.survey import Survey
from jetdoctor.binaries.program import runner_of
from jetdoctor.model import Fact, Facts, InputError, Skipped, Topic, text, texts
from jetdoctor.probes import llama

_NOT_IN_USE = "Another build works, and this one is neither running nor first on the PATH."


def judge_named(doctor: Doctor, board: Facts, binary: str) -> Judged:
    return _judged(doctor, board, named_binary(doctor, binary), "Binary", "")


def judge_llamas(doctor: Doctor, found: Survey, board: Facts) -> list[Judged]:
    """A rebuild leaves the old folder behind, so a faulty build is only a note once a good one stands beside it."""
    installs = llama.installs(found.snapshot)
    finder, judged = Finder(doctor.needed_host("check")), []
    for install in installs:
        try:
            specimen = finder.read(install.path, install.library_path)
        except InputError as error:
            topic = Topic("llama.cpp", f"{install.path} ({install.place}): not read", "unknown")
            judged.append(Judged(topic, skipped=(Skipped("llama.cpp", str(error)),)))
        else:
            judged.append(_judged(doctor, board, specimen, "llama.cpp", install.place))
    first_on_path = next((install for install in installs if install.place == "on the PATH"), None)
    for position, (install, one) in enumerate(zip(installs, judged)):
        in_use = install.place == "running" or install is first_on_path
        rivals = (other for other in judged if other is not one and other.works)
        if not in_use and any(text(other.facts, "program") == text(one.facts, "program") for other in rivals):
            judged[position] = _lowered(one)
    return judged


def judge_ollama(doctor: Doctor, found: Survey, board: Facts) -> Judged:
    """The verdict is on the runners that it would try. The other generic ones are huge, and stay unread."""
    own = {name: fact for name, fact in found.facts.items() if name.startswith("ollama_")}
    own["program"] = Fact("ollama")
    if "ollama_in_container" in own:
        own["install"] = Fact("docker")
    if "ollama_runner_wanted" in own and "jetpack_major" not in board:
        own["jetpack_major"] = Fact(int(str(own["ollama_runner_wanted"].value)[-1]))
    # The caller's access to the GPU says nothing of the server's.
    board = {name: fact for name, fact in board.items() if not name.startswith(("driver_", "gpu_node_denied"))}
    path, details, skipped = text(own, "ollama_path"), [], []
    if path and texts(own, "ollama_runners"):
        variables = dict(line.partition("=")[::2] for line in texts(own, "ollama_environment"))
        tried = texts(own, "ollama_runners_tried")
        runners = (*tried, *(runner for runner in texts(own, "ollama_runners") if "jetpack" in runner))
        try:
            specimen = Finder(doctor.needed_host("check")).read(path, variables.get("LD_LIBRARY_PATH", ""), runners)
        except InputError as error:
            skipped.append(Skipped("ollama's runners", str(error)))
        else:
            details = [f"{runner_of(file.real_path)}: {code_line(file)}" for file in specimen.program.gpu_files]
            judged = _runner_facts(specimen, board, tried)
            # The faults of a runner that is not meant for this board are only symptoms of that.
            if text(own, "ollama_runner_wanted") in (None, *tried) or text(judged, "runs") == "native":
                own.update(judged)
    # Apart, since a log's rule folds everything under a lack of permission, and here each fault stands by itself.
    account = {"ollama_lacks_group": own.pop("ollama_lacks_group")} if "ollama_lacks_group" in own else {}
    of_account = findings_from(doctor, {**board, **own}, account)
    findings = doctor.with_ignored_lowered((*of_account, *findings_from(doctor, board, own)))
    topic = next((topic for topic in found.topics if topic.name == "ollama"), Topic("ollama", "present"))
    verdict = f"; {verdict_line(own)}{obstacle(own)}" if "runs" in own else ""
    state = state_of(own, findings) if findings else topic.state
    topic = Topic(topic.name, topic.summary + verdict, state, (*topic.details, *details))
    return Judged(topic, own, findings, tuple(skipped))


def _runner_facts(specimen: Specimen, board: Facts, tried: tuple[str, ...]) -> Facts:
    runners = tuple(p for p in specimen.program.processes if runner_of(p.files[0].real_path) in tried)
    if not runners:
        return {}
    return replace(specimen, program=replace(specimen.program, processes=runners)).facts(board)


def _judged(doctor: Doctor, board: Facts, specimen: Specimen, name: str, place: str) -> Judged:
    own = specimen.facts(board)
    findings = doctor.with_ignored_lowered(findings_from(doctor, board, own))
    program = specimen.program
    summary = f"{program.path}{f' ({place})' if place else ''}: {verdict_line(own)}{obstacle(own)}"
    details = tuple(f"{file.name}: {code_line(file)}" for file in program.gpu_files)
    return Judged(Topic(name, summary, state_of(own, findings), details), own, findings, tuple(program.unread))


def _lowered(judged: Judged) -> Judged:
    findings = tuple(replace(f, severity="info", note=_NOT_IN_USE) if f.is_problem else f for f in judged.findings)
    topic = replace(judged.topic, state="ok" if judged.works else "unknown")
    return replace(judged, findings=findings, topic=topic)
