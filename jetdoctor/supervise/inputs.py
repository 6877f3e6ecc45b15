"""Give a retry the input that the first attempt had."""

from __future__ import annotations

import os
import select
import stat
import threading
from contextlib import contextmanager, suppress
from typing import Iterator

_KEPT_BYTES = 16 << 20


class Input:
    """A terminal is the child's own and a file is rewound. Only a pipe is copied, and only if `repeatable`."""

    def __init__(self, repeatable: bool) -> None:
        self._offset: int | None = None
        self._kept: bytearray | None = None
        self.can_repeat = True
        with suppress(OSError):  # it may be closed
            mode = os.fstat(0).st_mode
            if stat.S_ISREG(mode):
                self._offset = os.lseek(0, 0, os.SEEK_CUR)
            elif repeatable and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
                self._kept = bytearray()

    @contextmanager
    def opened(self) -> Iterator[int | None]:
        """Yield one attempt's standard input; None is this process's own."""
        if self._offset is not None:
            os.lseek(0, self._offset, os.SEEK_SET)
        if self._kept is None:
            yield None
            return
        childs, ours = os.pipe()
        os.set_blocking(ours, False)
        wake, waker = os.pipe()  # closing `childs` is no signal: a process that the child left may hold it too
        feeder = threading.Thread(target=self._feed, args=(ours, wake, self._kept), daemon=True)
        feeder.start()
        try:
            yield childs
        finally:
            os.close(waker)
            feeder.join()
            os.close(wake)
            os.close(childs)

    def _feed(self, pipe: int, wake: int, kept: bytearray) -> None:
        pending = memoryview(bytes(kept))
        with suppress(OSError):
            while True:
                events = select.poll()
                events.register(wake, select.POLLIN)
                events.register(*((pipe, select.POLLOUT) if pending else (0, select.POLLIN)))
                if wake in dict(events.poll()):  # the attempt is over
                    break
                if pending:
                    pending = pending[os.write(pipe, pending) :]
                    continue
                pending = memoryview(os.read(0, 1 << 16))
                if not pending:
                    break
                self.can_repeat = self.can_repeat and len(kept) < _KEPT_BYTES
                if self.can_repeat:
                    kept += pending
        os.close(pipe)
