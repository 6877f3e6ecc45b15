"""A followed log whose lines can also be shown and searched."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from typing import BinaryIO, Sequence

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.feeds import Feed, open_feeds
from jetdoctor.app.follow import FollowedLog, Follower
from jetdoctor.app.line_index import LineIndex
from jetdoctor.model import InputError


class ViewedLog(FollowedLog):
    """What is no plain file (a journal, a gzip file) is copied to an unnamed temporary one, never held in memory."""

    def __init__(self, doctor: Doctor, feed: Feed) -> None:
        self._copy: BinaryIO | None = None
        super().__init__(doctor, feed)

    @property
    def percent_read(self) -> int | None:
        if self.feed.file is None:
            return None
        return min(100, 100 * self.index.size // max(1, os.fstat(self.feed.file.fileno()).st_size))

    def _begin(self) -> None:
        super()._begin()
        self._drop_copy()
        file = self.feed.file
        if file is None:
            try:
                file = self._copy = tempfile.TemporaryFile()  # noqa: SIM115
            except OSError as error:
                raise self._no_room(error) from None
        self.index = LineIndex(file)

    def _take(self, chunk: bytes) -> None:
        if self._copy:
            try:
                self._copy.write(chunk)
                self._copy.flush()
            except OSError as error:
                raise self._no_room(error) from None
        self.index.extend(chunk)
        super()._take(chunk)

    def close(self) -> None:
        super().close()
        self._drop_copy()

    def _drop_copy(self) -> None:
        if self._copy:
            with suppress(OSError):  # on a full disk the last flush fails again
                self._copy.close()

    def _no_room(self, error: OSError) -> InputError:
        reason = (error.strerror or str(error)).lower()
        return InputError(f"cannot keep a copy of {self.feed.name} to show ({reason}); set TMPDIR to a disk with room")


def view_logs(doctor: Doctor, paths: Sequence[str]) -> Follower[ViewedLog]:
    """Open the files, or with none the target's own logs. Close the result when done."""
    feeds, unread = open_feeds(doctor, paths)
    return Follower(doctor, [ViewedLog(doctor, feed) for feed in feeds], unread)
