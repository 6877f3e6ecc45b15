"""/etc/ld.so.cache, which is what the loader consults; ld.so.conf counts only once ldconfig has run."""

from __future__ import annotations

import os
import struct

_MAGIC = b"glibc-ld.so.cache1.1"
_HEADER = struct.Struct("<20sI24x")
_ENTRY = struct.Struct("<4xII4xQ")


class LoaderCache:
    def __init__(self, data: bytes) -> None:
        # Up to glibc 2.31 a table in the old format comes first.
        self._data = data[data.find(_MAGIC) :] if _MAGIC in data else b""
        count = _HEADER.unpack_from(self._data)[1] if len(self._data) >= _HEADER.size else 0
        table = self._data[_HEADER.size : _HEADER.size + count * _ENTRY.size]
        self._paths: dict[bytes, list[int]] = {}
        for name, path, capabilities in _ENTRY.iter_unpack(table) if len(table) == count * _ENTRY.size else ():
            if not capabilities:  # a variant for some CPUs only
                self._paths.setdefault(self._string(name), []).append(path)

    def __bool__(self) -> bool:
        return bool(self._paths)

    def paths(self, name: str) -> list[str]:
        return [os.fsdecode(self._string(offset)) for offset in self._paths.get(os.fsencode(name), ())]

    def _string(self, offset: int) -> bytes:
        return self._data[offset : self._data.find(b"\0", offset)]
