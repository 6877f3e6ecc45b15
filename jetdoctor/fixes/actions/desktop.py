"""Get the desktop's memory back, now or from the next boot."""

from __future__ import annotations

import re

from jetdoctor.fixes import scripts
from jetdoctor.fixes.action import Action, Board, Draft, Settings, Verdict
from jetdoctor.fixes.actions import systemd
from jetdoctor.fixes.machine import RefusalError
from jetdoctor.fixes.steps import Run

_MANAGER = "display-manager"
_TEXT_TARGET = "multi-user.target"
# sudo and tmux hide the desktop's variables, so those of every process above this one count. A login over
# loopback comes from a tunnel or from this board, so then its ssh clients count too.
_INHERITED = f"""
case $SSH_CONNECTION in 127.* | ::1*) clients=$(grep -lx ssh /proc/[0-9]*/comm 2>/dev/null | cut -d/ -f3) ;; esac
for pid in $$ $clients $({scripts.ANCESTORS}); do cat "/proc/$pid/environ" 2>/dev/null; done | tr '\\0' '\\n' |
grep -E '^(DISPLAY|WAYLAND_DISPLAY|XDG_SESSION_TYPE)='"""
# `ssh -X` gives a display too, but on a host: localhost:10.0.
_ON_THE_DESKTOP = r"(?m)^(?:DISPLAY=:|WAYLAND_DISPLAY=.|XDG_SESSION_TYPE=(?:x11|wayland))"
_WIFI_NOTE = "Wi-Fi that was saved for one account alone connects only while that account is on the desktop."


def _stop(board: Board, settings: Settings) -> Draft:
    board.require("systemctl")
    if board.live and systemd.unit_property(board, _MANAGER, "ActiveState") != "active":
        return Draft("No desktop is running.")
    if re.search(_ON_THE_DESKTOP, board.ask("sh", "-c", _INHERITED) or ""):
        raise RefusalError(
            "this session may be inside the desktop, and would end with it; "
            "use SSH from another machine or a text console (Ctrl+Alt+F3), or use disable-desktop"
        )

    def verify(board: Board) -> Verdict:
        if systemd.unit_property(board, _MANAGER, "ActiveState") == "active":
            return Verdict("not-fixed", "The desktop is running again: something restarts it.")
        return Verdict("fixed", "The desktop is stopped until the next boot.")

    step = Run(("systemctl", "stop", _MANAGER), undo=("systemctl", "start", _MANAGER))
    notes = ["Every program on the desktop ends, and its unsaved work is lost.", _WIFI_NOTE]
    return Draft("stop the desktop now", [step], verify, notes)


def _verify_default(board: Board) -> Verdict:
    if board.ask("systemctl", "get-default") != _TEXT_TARGET:
        return Verdict("not-fixed", f"`systemctl get-default` does not say {_TEXT_TARGET}; see the kernel's arguments.")
    return Verdict("needs-reboot", "From the next boot, the board starts without the desktop.")


def _disable(board: Board, settings: Settings) -> Draft:
    """Makes the link that `systemctl set-default` makes, since that command could not put the old one back."""
    board.require("systemctl")
    steps = board.link(f"{systemd.UNITS}/default.target", f"/lib/systemd/system/{_TEXT_TARGET}")
    if not steps or board.ask("systemctl", "get-default") == _TEXT_TARGET:
        return Draft("The board already starts without the desktop.")
    if board.live and not board.look(f"/lib/systemd/system/{_TEXT_TARGET}"):
        raise RefusalError(f"/lib/systemd/system has no {_TEXT_TARGET}, so the board would not boot")
    return Draft("start without the desktop", [*steps, systemd.DAEMON_RELOAD], _verify_default, [_WIFI_NOTE])


ACTIONS = (
    Action("stop-desktop", "stop the desktop until the next boot", "disruptive", _stop),
    Action("disable-desktop", "start without the desktop from the next boot", "disruptive", _disable),
)
