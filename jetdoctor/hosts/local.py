"""The machine that jetdoctor runs on."""

from __future__ import annotations

import os
from typing import Sequence

from jetdoctor.hosts.host import EXECUTE_LIMIT, EXECUTE_TIMEOUT_S, not_installed
from jetdoctor.hosts.requests import Command
from jetdoctor.hosts.snapshot import Output, Snapshot
from jetdoctor.hosts.tree import TreeHost


class LocalHost(TreeHost):
    kind = "local"

    def __init__(self) -> None:
        super().__init__("/")
        self.name = "this machine"

    def resolve(self, path: str) -> str:
        return os.path.realpath(path)

    def locate(self, path: str) -> str:
        return path  # the kernel follows /proc's links better than readlink does

    def run(self, command: Command) -> Snapshot:
        from jetdoctor.hosts.process import capture

        try:
            return Snapshot(outputs={command.argv: capture(command.argv, command.timeout_s, command.limit)})
        except FileNotFoundError:
            return Snapshot()
        except TimeoutError:
            return Snapshot(failures={command: command.lateness})
        except OSError as error:
            return Snapshot(failures={command: f"{command.argv[0]}: {error.strerror}"})

    def execute(self, argv: Sequence[str], stdin: bytes = b"", timeout_s: float = EXECUTE_TIMEOUT_S) -> Output:
        from jetdoctor.hosts.process import capture

        try:
            return capture(argv, timeout_s, EXECUTE_LIMIT, stdin)
        except FileNotFoundError:
            return not_installed(argv[0])
        except TimeoutError:
            raise TimeoutError(Command(tuple(argv), timeout_s).lateness) from None
        except OSError as error:
            return Output(126, b"", f"{argv[0]}: {error.strerror}\n".encode(errors="replace"))
