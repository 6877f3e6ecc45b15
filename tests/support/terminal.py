"""A real terminal: a tmux server of the test's own."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager

import pytest

from tests.support.command import COMMAND, environment

JETDOCTOR = shlex.join(COMMAND)


class Terminal:
    def __init__(self, socket, env):
        self._socket, self._env = socket, env

    def tmux(self, *arguments):
        argv = ["tmux", "-u", "-f", os.devnull, "-S", self._socket, *arguments]
        return subprocess.run(argv, env=self._env, capture_output=True, check=True).stdout.decode()

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def sees(self, *phrases, styled=False):
        deadline = time.monotonic() + 120
        while True:
            screen = self.tmux("capture-pane", "-pe" if styled else "-p")
            if all(phrase in screen for phrase in phrases):
                return screen
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)


@contextmanager
def terminal(script, cwd=".", **extra):
    """Run a shell script at 80 by 24. When it ends, the screen says `exit` and its status."""
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    env = environment(**{"LANG": "C.UTF-8", "SHELL": "/bin/sh", **extra})
    for name in ("TMUX", "DISPLAY", "WAYLAND_DISPLAY", "COLUMNS"):  # never the real user's clipboard
        env.pop(name, None)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path may be 108 bytes at most
        window = Terminal(f"{folder}/socket", env)
        whole = f"trap : INT; {script}; echo exit $?; sleep 600"
        window.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", str(cwd), whole, ";", "set", "status", "off")
        try:
            yield window
        finally:
            window.tmux("kill-server")
