"""The options that name a target."""

from __future__ import annotations

import argparse

from jetdoctor.app.targets import Target


def add_target_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("target (default: this machine)")
    group.add_argument("--root", metavar="DIR", help="a file tree, such as a mounted root; nothing is executed")
    group.add_argument("--demo", action="store_true", help="the sample board and log that ship with jetdoctor")
    group.add_argument("--no-host", action="store_true", help="no machine: read only the logs and files named")


def target_of(arguments: argparse.Namespace) -> Target:
    return Target(root=arguments.root, demo=arguments.demo, no_host=arguments.no_host)
