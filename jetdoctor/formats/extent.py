"""A stretch of a seekable file. Every read is checked against its end, since headers may lie."""

from __future__ import annotations

import os
import struct
from typing import Any, BinaryIO, Iterator

_CHUNK = 1 << 20
_LONGEST_STRING = 16 * 1024


class BinaryFormatError(Exception):
    """The file is no binary that can be read. The message follows the file's name: "is truncated: ..."."""


class NotABinaryError(BinaryFormatError):
    """The file is of another kind altogether."""


class Extent:
    def __init__(self, file: BinaryIO, start: int, size: int, whole: bool = False) -> None:
        self._file, self.start, self.size, self._whole = file, start, size, whole

    @classmethod
    def of(cls, file: BinaryIO) -> Extent:
        return cls(file, 0, file.seek(0, os.SEEK_END), whole=True)

    def part(self, offset: int, size: int, what: str) -> Extent:
        if offset + size <= self.size:
            return Extent(self._file, self.start + offset, size)
        if self._whole:
            raise BinaryFormatError(f"is truncated: {what} ends at byte {offset + size}, and the file has {self.size}")
        raise BinaryFormatError(f"is corrupt: {what} at byte {self.start + offset} overruns what holds it")

    def peek(self, offset: int, size: int) -> bytes:
        """Return up to `size` bytes."""
        size = min(size, self.size - offset)
        if size <= 0:
            return b""
        self._file.seek(self.start + offset)
        data = self._file.read(size)
        if len(data) < size:
            raise BinaryFormatError("is truncated: it shrank while it was being read")
        return data

    def unpack(self, layout: struct.Struct, offset: int, what: str) -> tuple[Any, ...]:
        return layout.unpack(self.part(offset, layout.size, what).peek(0, layout.size))

    def table(self, layout: struct.Struct, offset: int, count: int, what: str) -> list[tuple[Any, ...]]:
        rows = self.part(offset, count * layout.size, what)
        if rows.size > 16 * _CHUNK:
            raise BinaryFormatError(f"is corrupt: {what} claims {count} entries")
        return list(layout.iter_unpack(rows.peek(0, rows.size)))

    def string(self, offset: int, what: str) -> str:
        for size in (128, _LONGEST_STRING):
            text, end, _ = self.peek(offset, size).partition(b"\0")
            if end:
                return os.fsdecode(text)
        raise BinaryFormatError(f"is corrupt: {what} has no end")

    def find_all(self, needle: bytes) -> Iterator[int]:
        """Yield each offset of `needle`, holding one chunk at a time."""
        for base in range(0, self.size, _CHUNK):
            chunk = self.peek(base, _CHUNK + len(needle) - 1)
            found = chunk.find(needle)
            while found >= 0:
                yield base + found
                found = chunk.find(needle, found + 1)

    def holds(self, needle: bytes) -> bool:
        return next(self.find_all(needle), None) is not None
