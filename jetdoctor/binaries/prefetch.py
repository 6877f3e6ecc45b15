"""Fetch a distant fat binary's headers in one round trip. Each header leads to the next, so reading takes hundreds."""

from __future__ import annotations

import io
import struct
from typing import BinaryIO, cast

from jetdoctor.formats import elf
from jetdoctor.formats.extent import Extent
from jetdoctor.hosts import Command, Host

_WORTHWHILE_BYTES = 1 << 20
_RECORD = struct.Struct("<Q64s")
# It only guesses which bytes the reader will want: whatever it gets wrong or leaves out is read the slow way.
_SCRIPT = """\
import os, struct, sys
file, offset, end = os.open(sys.argv[1], os.O_RDONLY), int(sys.argv[2]), int(sys.argv[3])
while offset < end:
    header = os.pread(file, 64, offset)
    header_size, size = struct.unpack_from("<4xIQ", header)
    sys.stdout.buffer.write(struct.pack("<Q", offset) + header)
    offset += 16 if header[:4] == b"P\\xedU\\xba" else header_size + size if header_size else end
"""


class _Prefetched:
    """As much of a file's interface as Extent uses."""

    def __init__(self, file: BinaryIO, headers: dict[int, bytes]) -> None:
        self._file, self._headers, self._position = file, headers, 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = self._file.seek(offset, whence)
        return self._position

    def read(self, size: int) -> bytes:
        header = self._headers.get(self._position, b"")
        return header[:size] if size <= len(header) else self._file.read(size)


def with_headers(host: Host, path: str, file: BinaryIO) -> BinaryIO:
    """Return `file`, or a reader of it that has the headers at hand. A target without Python gives none."""
    whole = Extent.of(file)
    if host.kind in ("local", "tree") or whole.size < _WORTHWHILE_BYTES or whole.peek(0, 4) != elf.MAGIC:
        return file
    section = dict(elf.Elf(whole).sections).get(".nv_fatbin")
    if section is None or section.size < _WORTHWHILE_BYTES:
        return file
    span = (str(section.start), str(section.start + section.size))
    command = Command(("python3", "-I", "-S", "-c", _SCRIPT, path, *span), timeout_s=60, limit=4 << 20)
    output = host.gather([command]).outputs.get(command.argv)
    data = output.stdout if output else b""
    return cast(BinaryIO, _Prefetched(file, dict(_RECORD.iter_unpack(data[: len(data) - len(data) % _RECORD.size]))))
