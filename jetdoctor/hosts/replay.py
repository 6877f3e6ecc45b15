"""A target that answers from replies stored earlier."""

from __future__ import annotations

import errno
from typing import BinaryIO, Iterable, Mapping

from jetdoctor.hosts.host import Host
from jetdoctor.hosts.requests import Request
from jetdoctor.hosts.snapshot import Entry, Snapshot


class ReplayHost(Host):
    kind = "replay"

    def __init__(self, name: str, snapshot: Snapshot) -> None:
        self.name = name
        self.snapshot = snapshot

    @classmethod
    def of_files(cls, name: str, texts: Mapping[str, str]) -> ReplayHost:
        """Return a target that has these files and nothing else."""
        files = {path: text.encode() for path, text in texts.items()}
        entries = {path: Entry("file", len(data), 0o644, real_path=path) for path, data in files.items()}
        return cls(name, Snapshot(files, entries))

    def gather(self, requests: Iterable[Request]) -> Snapshot:
        return self.snapshot

    def open(self, path: str) -> BinaryIO:
        raise OSError(errno.ENOENT, f"is not stored in {self.name}", path)
