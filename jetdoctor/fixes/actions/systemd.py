"""What several fixes ask of systemd."""

from __future__ import annotations

import time
from typing import Callable

from jetdoctor.fixes.action import MADE_BY, Board, Settings, Verdict
from jetdoctor.fixes.steps import Run, Step

UNITS = "/etc/systemd/system"
DAEMON_RELOAD = Run(("systemctl", "daemon-reload"), reload=True)

# `systemctl restart` returns as soon as the process is forked. The wait also keeps a row of fixes under systemd's
# limit of five starts in ten seconds.
_SETTLE_S = 2.1
_HAS_VARIABLE = 'tr "\\0" "\\n" <"/proc/$1/environ" | grep -Fxq -- "$2"'
_NOT_STOPPED = 'systemctl show --property ActiveState "$1" | grep -qvx ActiveState=inactive'


def unit_property(board: Board, unit: str, name: str) -> str:
    return (board.ask("systemctl", "show", "--property", name, unit) or "").partition("=")[2]


def is_installed(board: Board, service: str) -> bool:
    if board.live:
        return unit_property(board, service, "LoadState") == "loaded"
    return any(board.look(f"{folder}/{service}.service") for folder in (UNITS, "/lib/systemd/system"))


def is_stopped(board: Board, service: str) -> bool:
    return board.live and unit_property(board, service, "ActiveState") in ("inactive", "")


def restart(board: Board, service: str) -> Run:
    """A service that someone has stopped stays stopped. It still gets a step, since it may run by the time of undo."""
    verb = "try-restart" if is_stopped(board, service) else "restart"
    return Run(("systemctl", verb, service), undo_if=("sh", "-c", _NOT_STOPPED, "jetdoctor", service), reload=True)


def drop_in(board: Board, fix: str, service: str, variables: Settings) -> list[Step]:
    """One file a fix, so that each can be undone alone. Later names win, and `systemctl edit` writes override.conf."""
    lines = "".join(f'Environment="{name}={value}"\n' for name, value in variables.items())
    path = f"{UNITS}/{service}.service.d/zz-jetdoctor-{fix}.conf"
    written = board.write(path, f"{MADE_BY.format(fix=fix)}[Service]\n{lines}")
    return [*written, DAEMON_RELOAD, restart(board, service)] if written else []


def verifier(board: Board, service: str, variables: Settings | None = None) -> Callable[[Board], Verdict]:
    """Return the check for `restart`. Only now can a stopped service be told from one that the change ends."""
    if is_stopped(board, service):
        return lambda _: Verdict("fixed", f"{service} is stopped, and gets the change when it is next started.")
    return lambda after: verify_running(after, service, variables)


def verify_running(board: Board, service: str, variables: Settings | None = None) -> Verdict:
    """Check that the service stays up, and that its process really has the variables."""
    time.sleep(_SETTLE_S)
    state, process = (unit_property(board, service, name) for name in ("ActiveState", "MainPID"))
    if state != "active":
        return Verdict("failed", f"{service} did not stay up (it is {state}); see `journalctl -u {service} -n 50`")
    wanted = [f"{name}={value}" for name, value in (variables or {}).items()]
    for assignment in wanted:
        if board.machine.rooted().run(("sh", "-c", _HAS_VARIABLE, "jetdoctor", process, assignment)).status:
            where = f"an EnvironmentFile or a later drop-in overrides it; `systemctl cat {service}` shows them"
            return Verdict("not-fixed", f"{service} runs without {assignment}: {where}.")
    return Verdict("fixed", f"{service} is running{' with ' if wanted else ''}{' and '.join(wanted)}.")
