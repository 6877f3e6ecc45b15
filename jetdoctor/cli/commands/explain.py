"""Name the cause of a failure in a log.

Several logs (a build's, a run's, dmesg) make one story. With no log, it reads
what is piped in, or else the target's own: ollama's journal and the kernel's."""

from __future__ import annotations

import argparse
import os
import stat

from jetdoctor.app.explain import explain
from jetdoctor.app.log_sources import LogSource
from jetdoctor.cli.options import add_doctor_options, add_output_options, doctor_of
from jetdoctor.cli.output import print_report

EXAMPLES = """\
  jetdoctor explain crash.log
  llama-cli -m model.gguf -p hi 2>&1 | jetdoctor explain -
  jetdoctor explain build.log run.log --no-host
  jetdoctor explain --demo"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", metavar="LOG", nargs="*", help="a log file, or - for standard input")
    parser.add_argument("--binary", metavar="PATH", help="the program that wrote the log, to read its GPU code")
    add_output_options(parser)
    add_doctor_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with doctor_of(arguments) as doctor:
        paths = list(dict.fromkeys(arguments.logs))
        if not paths and (doctor.target.is_local or doctor.target.no_host) and _input_is_waiting():
            paths = ["-"]
        report = explain(doctor, [LogSource.of_path(path) for path in paths], arguments.binary)
        fix_arguments = None if "-" in paths else doctor.target.fix_arguments
    if fix_arguments is not None:
        fix_arguments += [word for path in paths for word in ("--log", path)]
    return print_report(report, arguments, fix_arguments)


def _input_is_waiting() -> bool:
    """`ssh board jetdoctor explain` has a pipe that never speaks, so only data, and soon, counts."""
    import select

    try:
        status = os.fstat(0)
        if stat.S_ISREG(status.st_mode):
            return status.st_size > 0
        events = select.poll()
        events.register(0, select.POLLIN)
        return stat.S_ISFIFO(status.st_mode) and any(event & select.POLLIN for _, event in events.poll(1000))
    except OSError:
        return False
