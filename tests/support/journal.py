"""A real journald in namespaces of its own, which the `journalctl` on the PATH then reads."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

JOURNALD = "/lib/systemd/systemd-journald"
_START = f"""
mount --bind "$1/run" /run && mount -t tmpfs none /var/log && mount --bind "$1/etc" /etc &&
mount -t tmpfs none /dev && exec {JOURNALD}
"""


class Journal:
    def __init__(self, folder, reader):
        self._folder, self._reader = folder, reader
        self._count = 0

    def write(self, *lines):
        """Log as ollama's unit, and wait until the lines can be read."""
        folder = os.open(self._folder / "run/systemd/journal", os.O_PATH)  # a socket's path may be 108 bytes at most
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            for line in lines:
                entry = f"MESSAGE={line}\nSYSLOG_IDENTIFIER=ollama\nOBJECT_SYSTEMD_UNIT=ollama.service\n"
                sender.sendto(entry.encode(), f"/proc/self/fd/{folder}/socket")
        os.close(folder)
        self._count += len(lines)
        argv = [self._reader, "--quiet", "--unit", "ollama"]
        assert _soon(lambda: subprocess.run(argv, capture_output=True).stdout.count(b"\n") == self._count)


@contextmanager
def real_journal(folder, monkeypatch):
    journalctl = shutil.which("journalctl")
    if not (journalctl and os.path.exists(JOURNALD) and shutil.which("unshare")):
        pytest.skip("systemd's journald is not installed")
    for name in ("run/log/journal", "etc/systemd", "bin"):
        (folder / name).mkdir(parents=True)
    (folder / "etc/machine-id").write_text("0123456789abcdef0123456789abcdef\n")
    (folder / "etc/systemd/journald.conf").write_text("[Journal]\nStorage=volatile\nReadKMsg=no\nAudit=no\n")
    reader = folder / "bin/journalctl"
    reader.write_text(f'#!/bin/sh\nexec {journalctl} --directory {folder}/run/log/journal "$@"\n')
    reader.chmod(0o755)
    argv = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", _START, "sh", folder]
    with subprocess.Popen(argv, stderr=subprocess.DEVNULL) as daemon:
        try:
            _soon(lambda: daemon.poll() is not None or any(folder.glob("run/log/journal/*/system.journal")))
            if daemon.poll() is not None:
                pytest.skip("journald cannot run in a user namespace here")
            monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
            yield Journal(folder, reader)
        finally:
            daemon.kill()


def _soon(holds):
    deadline = time.monotonic() + 60
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
