"""Bytes to clean lines, lines to runs, runs to facts."""

from jetdoctor.logs.decoding import read_chunks
from jetdoctor.logs.reader import LogReader

__all__ = ["LogReader", "read_chunks"]
