"""Probe the board and report what is or will be wrong.

It needs no root and changes nothing."""

from __future__ import annotations

import argparse

from jetdoctor.app.check import check
from jetdoctor.cli.options import add_doctor_options, add_output_options, doctor_of
from jetdoctor.cli.output import print_report

EXAMPLES = """\
  jetdoctor check
  jetdoctor check --demo --verbose
  jetdoctor check --root /mnt/sdcard --json"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="PATH", help="also check that this model fits")
    add_output_options(parser)
    add_doctor_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with doctor_of(arguments) as doctor:
        return print_report(check(doctor, arguments.model), arguments, doctor.target.fix_arguments)
