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


def capture(
    argv: Sequence[str], timeout_s: float, limit: int, stdin: bytes = b"", merged: bool = False, keep_end: bool = False
) -> Output:
    """Return the status and the first `limit` bytes of each stream. Raises TimeoutError, or OSError at the start.

    `merged` sends standard error to standard output, in the order written. `keep_end` keeps the last bytes instead.
    """
    excess = slice(-limit) if keep_end else slice(limit, None)
    deadline = time.monotonic() + timeout_s
    child = subprocess.Popen(
        argv,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merged else subprocess.PIPE,
        bufsize=0,
        env={**os.environ, "LC_ALL": "C"},
        start_new_session=True,
    )
    pipes = Pipes(child)
    try:
        pipes.send(stdin, last=True)
        while pipes.open and time.monotonic() < deadline:
            pipes.pump(deadline - time.monotonic())
            del pipes.stdout[excess], pipes.stderr[excess]
        return Output(child.wait(max(0, deadline - time.monotonic())), bytes(pipes.stdout), bytes(pipes.stderr))
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    finally:
        pipes.close()
        if child.returncode is None:
            # A child stuck in a driver may never be reaped, so the wait is bounded too.
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(child.pid, signal.SIGKILL)
                child.wait(0.5)


class Pipes:
    """A child's three streams, moved together so that a full pipe never blocks either side."""

    def __init__(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdin
        self.stdout, self.stderr = bytearray(), bytearray()
        self._stdin, self._unsent, self._last = child.stdin, bytearray(), False
        self._outputs = [pair for pair in ((child.stdout, self.stdout), (child.stderr, self.stderr)) if pair[0]]
        self._selector = selectors.DefaultSelector()
        os.set_blocking(child.stdin.fileno(), False)
        for stream, received in self._outputs:
            assert stream
            self._selector.register(stream, selectors.EVENT_READ, received)

    @property
    def open(self) -> bool:
        return bool(self._selector.get_map())

    @property
    def stdout_open(self) -> bool:
        return any(key.data is self.stdout for key in self._selector.get_map().values())

    def send(self, data: bytes, last: bool = False) -> None:
        if self._stdin not in self._selector.get_map():
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        self._unsent += data
        self._last = last

    def pump(self, timeout_s: float) -> None:
        """Wait until a stream can move, and move it."""
        for key, _ in self._selector.select(timeout_s):
            if key.data is None:
                self._write()
            elif chunk := os.read(key.fd, 1 << 18):
                key.data.extend(chunk)
            else:
                self._selector.unregister(key.fileobj)

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._stdin.fileno(), self._unsent[:65536])]
        except BrokenPipeError:  # the child's status and its last words say why
            self._unsent.clear()
        if not self._unsent:
            self._selector.unregister(self._stdin)
            if self._last:
                self._stdin.close()

    def close(self) -> None:
        self._selector.close()
        for stream in (self._stdin, *(stream for stream, _ in self._outputs)):
            if stream:
                stream.close()
