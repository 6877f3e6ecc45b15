"""The header of a GGUF file: its keys and its tensor table. The tensors' data is never read."""

from __future__ import annotations

import math
import os
import struct
from typing import Any, BinaryIO, Mapping, NamedTuple

from jetdoctor.formats.ggml_types import TENSOR_TYPES
from jetdoctor.formats.impostors import what_it_is

_MAGIC = b"GGUF"
_VERSIONS = (2, 3)
_STRING, _ARRAY = 8, 9
_SCALARS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_FIRST_READ_BYTES = 64 << 10
_READ_BYTES = 2 << 20
_DEFAULT_ALIGNMENT = 32
# Each is far beyond any published model, and small enough that reaching it costs little time or memory.
_MAX_KEYS = 8192
_MAX_TENSORS = 65536
_MAX_STRINGS = 4 << 20
_MAX_ITEMS = 1 << 28
_MAX_NAME_BYTES = 1024
_MAX_TEXT_BYTES = 64 << 20
_MAX_DIMENSIONS = 4
_MAX_ELEMENTS = 1 << 42
# Longer values are tokenizers and chat templates. An array with one item a layer is shorter.
_KEPT_ITEMS = 512
_KEPT_BYTES = 1024


class GgufError(Exception):
    """The file is no sound GGUF. The message goes on from the file's name: "is empty"."""


class Unread(NamedTuple):
    """A list of strings, a long array or a long text, of which only the length is kept."""

    length: int


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    type_id: int
    offset: int
    size_bytes: int

    @property
    def elements(self) -> int:
        return math.prod(self.shape)


class Header(NamedTuple):
    keys: Mapping[str, Any]
    tensors: tuple[Tensor, ...]
    data_offset: int
    file_bytes: int

    @property
    def whole_bytes(self) -> int:
        """The size of the file once it is complete."""
        return self.data_offset + max((t.offset + t.size_bytes for t in self.tensors), default=0)


def read_header(file: BinaryIO) -> Header:
    reader = _Reader(file)
    start = reader.peek()
    if not start.startswith(_MAGIC):
        raise GgufError(what_it_is(start))
    _, version, tensor_count, key_count = reader.unpack("4sIQQ")
    if version not in _VERSIONS:
        raise GgufError(_wrong_version(version))
    _at_most(tensor_count, _MAX_TENSORS, "tensors")
    keys = {reader.name(): reader.value() for _ in range(_at_most(key_count, _MAX_KEYS, "keys"))}
    rows = [reader.tensor() for _ in range(tensor_count)]
    alignment = keys.get("general.alignment", _DEFAULT_ALIGNMENT)
    if not isinstance(alignment, int) or alignment <= 0 or alignment & alignment - 1:
        raise GgufError("has a damaged header: its alignment is no power of two")
    data_offset = reader.position + (-reader.position % alignment if rows else 0)
    return Header(keys, _sized(rows, reader.file_bytes - data_offset), data_offset, reader.file_bytes)


def _wrong_version(version: int) -> str:
    if version == 1:
        return "is GGUF version 1, which llama.cpp no longer loads; download a newer conversion"
    if version in (known << 24 for known in _VERSIONS):
        return "is a big-endian GGUF, which a Jetson cannot load"
    return f"has a damaged header, or a newer format than jetdoctor reads: it claims GGUF version {version}"


def _at_most(count: int, limit: int, what: str) -> int:
    if count > limit:
        raise GgufError(f"has a damaged header: it claims an absurd {count:,} {what}; download it again")
    return count


def _sized(rows: list[Tensor], data_bytes: int) -> tuple[Tensor, ...]:
    """Fill in the sizes. A tensor of a type that is newer than our table reaches to the next one's start."""
    starts = sorted({row.offset for row in rows})
    end_of = dict(zip(starts, [*starts[1:], data_bytes]))

    def size(row: Tensor) -> int:
        kind = TENSOR_TYPES.get(row.type_id)
        return kind.bytes_of(row.elements) if kind else max(end_of[row.offset] - row.offset, row.elements // 8)

    return tuple(row._replace(size_bytes=size(row)) for row in rows)


class _Reader:
    """Reads forward through one buffer, in few reads, since the file may be on another machine."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.file_bytes = file.seek(0, os.SEEK_END)
        self.position = 0
        self._buffer, self._buffer_start = b"", 0
        self._strings = 0

    def peek(self) -> bytes:
        self._buffered(min(self.file_bytes, _KEPT_BYTES))
        return self._buffer[:_KEPT_BYTES]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        size = struct.calcsize(f"<{layout}")
        offset = self._buffered(size)
        self.position += size
        return struct.unpack_from(f"<{layout}", self._buffer, offset)

    def name(self) -> str:
        return self._text(self._count(_MAX_NAME_BYTES, "bytes in a name"))

    def tensor(self) -> Tensor:
        name = self.name()
        shape = self.unpack(f"{self._count(_MAX_DIMENSIONS, 'dimensions in a tensor', 'I')}Q")
        _at_most(max(math.prod(shape), *shape, 0), _MAX_ELEMENTS, "weights in one tensor")
        (type_id,) = self.unpack("I")
        return Tensor(name, shape, type_id, self._count(_MAX_ELEMENTS, "bytes before a tensor"), 0)

    def value(self) -> Any:
        (kind,) = self.unpack("I")
        if kind == _STRING:
            length = self._count(_MAX_TEXT_BYTES, "bytes in a text")
            return self._text(length) if length <= _KEPT_BYTES else self._skip(length, 1)
        if kind != _ARRAY:
            return self.unpack(_scalar(kind))[0]
        (kind,) = self.unpack("I")
        length = self._count(_MAX_ITEMS, "items in a list")
        if kind == _STRING:
            return self._skip_strings(length)
        code = _scalar(kind)
        return self.unpack(f"{length}{code}") if length <= _KEPT_ITEMS else self._skip(length, struct.calcsize(code))

    def _count(self, limit: int, what: str, code: str = "Q") -> int:
        return _at_most(self.unpack(code)[0], limit, what)

    def _text(self, length: int) -> str:
        return str(self.unpack(f"{length}s")[0], errors="replace")

    def _skip(self, length: int, item_bytes: int) -> Unread:
        self.position += length * item_bytes
        self._buffered(0)
        return Unread(length)

    def _skip_strings(self, length: int) -> Unread:
        """A vocabulary has no index, so each token's length must be read. This loop is most of the work."""
        self._strings = _at_most(self._strings + length, _MAX_STRINGS, "strings")
        length_at, left = struct.Struct("<Q").unpack_from, length
        while left:
            offset = self._buffered(8)
            buffer, done = self._buffer, 0
            try:
                for done in range(left):  # noqa: B007  (read after the loop)
                    offset += length_at(buffer, offset)[0] + 8
                left = 0
            except (struct.error, OverflowError, IndexError):  # the buffer's end: cheaper than a test in each turn
                left -= done
            _at_most(offset - len(buffer), _MAX_TEXT_BYTES, "bytes in a token")
            self.position = self._buffer_start + offset
        return Unread(length)

    def _buffered(self, size: int) -> int:
        """Make sure that the next `size` bytes are in the buffer, and return where."""
        if self.position + size > self._buffer_start + len(self._buffer):
            if self.position + size <= self.file_bytes:
                self._file.seek(self.position)
                self._buffer = self._file.read(_READ_BYTES if self._buffer else _FIRST_READ_BYTES)
                self._buffer_start = self.position
            if self.position + size > self._buffer_start + len(self._buffer):
                raise GgufError(
                    f"is truncated: it ends inside the GGUF header, after {self.file_bytes:,} bytes; "
                    "finish the download, or fetch at least its first 32 MiB"
                )
        return self.position - self._buffer_start


def _scalar(kind: int) -> str:
    if kind not in _SCALARS:
        raise GgufError(f"has a damaged header: a value has the unknown type {kind}; download it again")
    return _SCALARS[kind]
