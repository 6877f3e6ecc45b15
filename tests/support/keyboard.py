"""A program on a terminal of its own, and someone typing at it."""

import fcntl
import os
import select
import struct
import subprocess
import termios


class Terminal:
    def __init__(self, argv, env=None):
        self._master, slave = os.openpty()
        self.resize(24, 80)
        self.output, self._seen = b"", 0
        self.process = subprocess.Popen(
            argv,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=env,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._master)
        self.process.kill()
        self.process.wait()

    @property
    def text(self):
        return self.output.decode(errors="replace")

    def resize(self, rows, columns):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self._master, keys.encode())

    def expect(self, words):
        """Wait for `words` to appear after what was last expected."""
        while (found := self.output.find(words.encode(), self._seen)) < 0:
            assert self._read(), f"{words!r} never came in {self.text!r}"
        self._seen = found + len(words)

    def answer(self, words, keys):
        self.expect(words)
        self.type(keys)

    def finish(self):
        while self._read():
            pass
        return self.process.wait()

    def _read(self):
        assert select.select([self._master], [], [], 120)[0], f"it stalled after {self.text!r}"
        try:
            data = os.read(self._master, 65536)
        except OSError:
            return False
        self.output += data
        return bool(data)
