"""List the GPU code in a binary, and say whether it runs here.

It reads a program, a library, an archive or a folder, with the libraries that
the loader would add. Nothing is executed, and no CUDA toolkit is needed."""

from __future__ import annotations

import argparse

from jetdoctor.app.inspect import inspect
from jetdoctor.cli.diagnosis import print_diagnosis
from jetdoctor.cli.options import add_doctor_options, add_output_options

EXAMPLES = """\
  jetdoctor inspect build/bin/llama-server
  jetdoctor inspect libggml-cuda.so --gpu 8.7 --driver 12.6
  jetdoctor inspect /usr/local/lib/ollama --host ssh://orin"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("binary", metavar="BINARY", help="a file, a folder, or a program on the PATH")
    parser.add_argument("--gpu", metavar="X.Y", help="judge for this compute capability, such as 8.7 for an Orin")
    parser.add_argument("--driver", metavar="X.Y", help="judge for a driver of this CUDA version, such as 12.6")
    add_output_options(parser)
    add_doctor_options(parser)


def run(arguments: argparse.Namespace) -> int:
    return print_diagnosis(arguments, lambda doctor: inspect(doctor, arguments.binary, arguments.gpu, arguments.driver))
