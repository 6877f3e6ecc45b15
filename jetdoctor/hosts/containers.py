"""A container, reached through the user's own docker or kubectl."""

from __future__ import annotations

import errno
from typing import BinaryIO, Iterable, Sequence

from jetdoctor.hosts.addresses import Address
from jetdoctor.hosts.connection import Connection, UnreachableError, complaint_in
from jetdoctor.hosts.host import Host, KeptLog
from jetdoctor.hosts.process import capture
from jetdoctor.hosts.requests import Request
from jetdoctor.hosts.shell import ShellHost
from jetdoctor.hosts.snapshot import Snapshot
from jetdoctor.model import InputError

LOG_LINES = 20000
_LOG_LIMIT = 64 << 20


def shell_argv(address: Address) -> list[str]:
    if address.scheme == "docker":
        return ["docker", "exec", "-i", address.name, "sh"]
    return ["kubectl", "exec", "-i", *_pod(address), "--", "sh"]


def log_argvs(address: Address) -> dict[str, list[str]]:
    """Oldest first. Docker keeps all of a container's starts in one log; Kubernetes keeps the last two apart."""
    if address.scheme == "docker":
        return {"container-log": ["docker", "logs", "--tail", str(LOG_LINES), address.name]}
    logs = ["kubectl", "logs", *_pod(address), f"--tail={LOG_LINES}"]
    return {"previous-log": [*logs, "--previous"], "container-log": logs}


def _pod(address: Address) -> list[str]:
    return ["-n", address.namespace, address.name, *(["-c", address.container] if address.container else [])]


class ContainerHost(ShellHost):
    def __init__(self, address: Address, timeout_s: float, outside: Host) -> None:
        docker = address.scheme == "docker"
        super().__init__("docker" if docker else "k8s", Connection(address.url, shell_argv(address), timeout_s))
        self.address, self.outside = address, outside
        self.engine = "docker" if docker else "kubernetes"

    def gather(self, requests: Iterable[Request]) -> Snapshot:
        if self.stopped:
            return Snapshot(failures=dict.fromkeys(requests, "the container cannot be entered"))
        try:
            return super().gather(requests)
        except UnreachableError as error:
            if any(sign in error.reason for sign in _ONLY_LOGS):
                raise InputError(f"{error}; `jetdoctor explain --host {self.name}` still reads its logs") from None
            raise

    def open(self, path: str) -> BinaryIO:
        if self.stopped:
            raise OSError(errno.EIO, "the container cannot be entered", path)
        return super().open(path)

    def kept_logs(self) -> list[KeptLog]:
        """A container that has crashed, or has no shell, still has logs: it is then marked as stopped."""
        logs = [self._log(name, argv) for name, argv in log_argvs(self.address).items()]
        try:
            self.connection.ask([])
            self.stopped = None
        except InputError as error:
            if not any(log.data for log in logs):
                raise
            self.stopped = error.reason if isinstance(error, UnreachableError) else str(error)
        # Most containers never crashed, and then the previous log is not missed.
        return [log for log in logs if "previous terminated container" not in log.failure]

    def _log(self, name: str, argv: Sequence[str]) -> KeptLog:
        timeout_s = self.connection.timeout_s
        try:
            # docker hands on the container's standard error as its own, and that is where the programs log.
            output = capture(argv, timeout_s, _LOG_LIMIT, merged=self.kind == "docker")
        except TimeoutError:
            raise InputError(f"cannot reach {self.name}: no answer within {timeout_s:g} s") from None
        except OSError as error:  # opening the shell fails alike, and says so
            return KeptLog(name, failure=f"{argv[0]}: {error.strerror}")
        if output.status:
            reason = complaint_in(output.stderr or output.stdout)
            return KeptLog(name, failure=reason or f"{argv[0]} ended with status {output.status}")
        return KeptLog(name, output.stdout) if output.stdout.strip() else KeptLog(name, failure="empty")


# What docker, the container runtimes and kubectl say of a container that has ended or has no shell.
_ONLY_LOGS = (
    "is not running",
    "is restarting",
    "is paused",
    "executable file not found",
    "container not found",
    "completed pod",
)
