"""Find the few lines that hold a literal, without splitting the log into lines."""

from __future__ import annotations

from functools import lru_cache
from operator import itemgetter
from typing import Callable, Iterator, List, NamedTuple, Sequence, Tuple

# How far from a literal its line is read. It bounds every regular expression's work.
REACH = 2048

# Up to this size, looking for each literal in turn costs less than building an automaton.
_SHORT_LOG_BYTES = 32 * 1024
# A DFA is the fastest automaton, and takes about 400 bytes for each byte of the literals.
_MAX_DFA_LITERAL_BYTES = 48 * 1024

Matches = List[Tuple[int, int, int]]


class Found(NamedTuple):
    start: int
    end: int
    literals: list[int]


class Scanner:
    def __init__(self, literals: Sequence[str]) -> None:
        self._needles = tuple(literal.encode() for literal in literals)
        self._bytes_seen = 0

    def _find(self, block: bytes) -> Matches:
        self._bytes_seen += len(block)
        if self._bytes_seen <= _SHORT_LOG_BYTES:
            return _find_each(self._needles, block)
        return _finder(self._needles)(block)

    def lines(self, block: bytes) -> Iterator[Found]:
        """Yield the bounds of each line that holds a literal, with the literals' indexes."""
        line = None
        for index, start, end in sorted(self._find(block), key=itemgetter(1)):
            if line and end <= line.end:
                line.literals.append(index)
                continue
            if line:
                yield line
            line = Found(_line_start(block, start), _line_end(block, end), [index])
        if line:
            yield line


def _line_start(block: bytes, position: int) -> int:
    start = max(position - REACH, 0)
    start = block.rfind(b"\n", start, position) + 1 or start
    return block.rfind(b"\r", start, position) + 1 or start


def _line_end(block: bytes, position: int) -> int:
    end = min(position + REACH, len(block))
    for mark in (b"\n", b"\r"):
        found = block.find(mark, position, end)
        end = end if found < 0 else found
    return end


@lru_cache(maxsize=1)  # several logs share one
def _finder(needles: tuple[bytes, ...]) -> Callable[[bytes], Matches]:
    try:
        from ahocorasick_rs import BytesAhoCorasick, Implementation
    except ImportError:  # the single-file build cannot load native modules
        return lambda block: _find_each(needles, block)
    small = sum(map(len, needles)) <= _MAX_DFA_LITERAL_BYTES
    automaton = BytesAhoCorasick(needles, implementation=Implementation.DFA if small else Implementation.ContiguousNFA)
    return lambda block: automaton.find_matches_as_indexes(block, overlapping=True)


def _find_each(needles: Sequence[bytes], block: bytes) -> Matches:
    matches = []
    for index, needle in enumerate(needles):
        start = block.find(needle)
        while start >= 0:
            matches.append((index, start, start + len(needle)))
            start = block.find(needle, start + 1)
    return matches
