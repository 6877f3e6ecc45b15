"""The machine that jetdoctor runs on."""

from __future__ import annotations

import os

from jetdoctor.hosts.requests import Command
from jetdoctor.hosts.snapshot import Snapshot
from jetdoctor.hosts.tree import TreeHost


class LocalHost(TreeHost):
    def __init__(self) -> None:
        super().__init__("/")
        self.name = "this machine"

    def resolve(self, path: str) -> str:
        return os.path.realpath(path)

    def locate(self, path: str) -> str:
        return path  # the kernel follows /proc's links better than readlink does

    def run(self, command: Command) -> Snapshot:
        from jetdoctor.hosts.process import capture

        program = command.argv[0]
        try:
            return Snapshot(outputs={command.argv: capture(command.argv, command.timeout_s, command.limit)})
        except FileNotFoundError:
            return Snapshot()
        except TimeoutError:
            return Snapshot(failures={command: f"{program} timed out after {command.timeout_s:g} s"})
        except OSError as error:
            return Snapshot(failures={command: f"{program}: {error.strerror}"})
