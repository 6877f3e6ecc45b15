"""Property values of a flattened device tree."""

from __future__ import annotations

_CELL_BYTES = 4


def strings(value: bytes) -> list[str]:
    return [part.decode(errors="replace") for part in value.split(b"\0") if part]


def integer(value: bytes) -> int | None:
    """Return a number of one or two big-endian cells."""
    return int.from_bytes(value, "big") if len(value) in (_CELL_BYTES, 2 * _CELL_BYTES) else None


def reg_size(value: bytes, address_cells: int, size_cells: int) -> int | None:
    """Return the bytes that the (address, size) pairs of a `reg` property cover."""
    if address_cells not in (1, 2) or size_cells not in (1, 2):
        return None
    address_bytes, pair_bytes = address_cells * _CELL_BYTES, (address_cells + size_cells) * _CELL_BYTES
    if not value or len(value) % pair_bytes:
        return None
    starts = range(0, len(value), pair_bytes)
    return sum(int.from_bytes(value[start + address_bytes : start + pair_bytes], "big") for start in starts)
