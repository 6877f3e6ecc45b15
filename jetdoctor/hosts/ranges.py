"""A seekable reader over a file that is fetched in blocks."""

from __future__ import annotations

import errno
import io
import os
from abc import abstractmethod
from typing import Any, Callable

BLOCK = 32 << 10
_MOST_AT_ONCE = 64
_CACHED_BLOCKS = 192


class SeekableReader(io.RawIOBase):
    """The bookkeeping of a read-only file; `read_at` gives its bytes."""

    def __init__(self, size: int) -> None:
        self.size, self._position = size, 0

    @abstractmethod
    def read_at(self, offset: int, length: int) -> bytes:
        """Return exactly `length` bytes, all of which lie inside the file, or raise OSError."""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = position
        return position

    def read(self, size: int | None = -1) -> bytes:
        left = max(0, self.size - self._position)
        length = left if size is None or size < 0 else min(size, left)
        data = self.read_at(self._position, length) if length else b""
        self._position += length
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class BlockReader(SeekableReader):
    """`fetch(first, count)` returns whole blocks. Reading straight on doubles each fetch; a jump starts small again."""

    def __init__(self, size: int, fetch: Callable[[int, int], bytes], head: bytes = b"") -> None:
        super().__init__(size)
        self._fetch = fetch
        self._blocks: dict[int, bytes] = {0: head} if len(head) == min(size, BLOCK) else {}
        self._next, self._stride = 1, 1

    def read_at(self, offset: int, length: int) -> bytes:
        first, last = offset // BLOCK, (offset + length - 1) // BLOCK
        data = b"".join(self._block(index, last) for index in range(first, last + 1))
        return data[offset % BLOCK :][:length]

    def _block(self, index: int, last_wanted: int) -> bytes:
        if index not in self._blocks:
            self._stride = min(self._stride * 2, _MOST_AT_ONCE) if index == self._next else 1
            count = min(max(self._stride, last_wanted + 1 - index), _MOST_AT_ONCE)
            expected = min(count * BLOCK, self.size - index * BLOCK)
            data = self._fetch(index, count)[:expected]
            if len(data) < expected:
                raise OSError(errno.EIO, "it shrank while it was read")
            self._blocks.update({index + at // BLOCK: data[at : at + BLOCK] for at in range(0, expected, BLOCK)})
            self._next = index + count
        block = self._blocks[index] = self._blocks.pop(index)  # the latest used go last
        for oldest in list(self._blocks)[: max(0, len(self._blocks) - _CACHED_BLOCKS)]:
            del self._blocks[oldest]
        return block
