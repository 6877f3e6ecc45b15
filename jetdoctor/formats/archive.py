"""The members of a static library."""

from __future__ import annotations

import struct
from typing import Iterator

from jetdoctor.formats.extent import BinaryFormatError, Extent

MAGIC = b"!<arch>\n"

_HEADER = struct.Struct("16s32x10s2s")
_SYMBOL_INDEX = b"/".ljust(16)


def members(archive: Extent) -> Iterator[Extent]:
    offset = len(MAGIC)
    while offset < archive.size:
        name, size, end = archive.unpack(_HEADER, offset, "a member's header")
        if end != b"`\n" or not size.strip().isdigit():
            raise BinaryFormatError(f"is corrupt: the archive has no member at byte {offset}")
        member = archive.part(offset + _HEADER.size, int(size), "a member")
        if name == _SYMBOL_INDEX:
            _check_last_indexed(archive, member)
        yield member
        offset += _HEADER.size + member.size + member.size % 2


def _check_last_indexed(archive: Extent, index: Extent) -> None:
    """Only the index tells that an archive was cut between two members."""
    count = int.from_bytes(index.peek(0, 4), "big")
    if count:
        archive.part(int.from_bytes(index.peek(4 * count, 4), "big"), _HEADER.size, "the last member's header")
