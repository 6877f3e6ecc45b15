"""What every kind of target offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import BinaryIO, Iterable

from jetdoctor.hosts.requests import Request
from jetdoctor.hosts.snapshot import Snapshot


class Host(ABC):
    name: str

    @abstractmethod
    def gather(self, requests: Iterable[Request]) -> Snapshot:
        """Answer a batch in one round trip. Raises InputError only when the target as a whole is unreachable."""

    @abstractmethod
    def open(self, path: str) -> BinaryIO:
        """Return a seekable reader on a regular file of the target, or raise OSError."""

    def close(self) -> None:  # noqa: B027  (most hosts hold nothing)
        """Release connections."""
