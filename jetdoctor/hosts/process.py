"""Run a program on this machine within a time and a size limit."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import time
from contextlib import suppress
from typing import Sequence

from jetdoctor.hosts.snapshot import Output


def capture(argv: Sequence[str], timeout_s: float, limit: int) -> Output:
    """Return the status and the first `limit` bytes of each stream. Raises TimeoutError, or OSError at the start."""
    deadline = time.monotonic() + timeout_s
    child = subprocess.Popen(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "LC_ALL": "C"},
        start_new_session=True,
    )
    assert child.stdout
    assert child.stderr
    stdout, stderr = bytearray(), bytearray()
    try:
        with child.stdout, child.stderr, selectors.DefaultSelector() as selector:
            selector.register(child.stdout, selectors.EVENT_READ, stdout)
            selector.register(child.stderr, selectors.EVENT_READ, stderr)
            while selector.get_map() and time.monotonic() < deadline:
                for key, _ in selector.select(deadline - time.monotonic()):
                    chunk = os.read(key.fd, 65536)
                    key.data.extend(chunk[: limit - len(key.data)])
                    if not chunk:
                        selector.unregister(key.fileobj)
        return Output(child.wait(max(0, deadline - time.monotonic())), bytes(stdout), bytes(stderr))
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    finally:
        if child.returncode is None:
            # A child stuck in a driver may never be reaped, so the wait is bounded too.
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(child.pid, signal.SIGKILL)
                child.wait(0.5)
