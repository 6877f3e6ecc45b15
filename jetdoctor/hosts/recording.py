"""Everything that a target answered, and a host that keeps it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import BinaryIO, Iterable, cast

from jetdoctor.hosts.host import Host, KeptLog
from jetdoctor.hosts.ranges import SeekableReader
from jetdoctor.hosts.requests import Command, Read, Request
from jetdoctor.hosts.snapshot import Snapshot

MAX_FILE_BYTES = 16 << 20  # of all the binaries and models together


@dataclass
class FileParts:
    """The parts of a binary or a model that were read, by offset; or why it could not be opened."""

    size: int = 0
    parts: dict[int, bytes] = field(default_factory=dict)
    failure: str = ""

    def joined(self) -> dict[int, bytes]:
        """Return the parts in order, with those that touch made one."""
        runs: dict[int, bytearray] = {}
        start = end = -1
        for offset, data in sorted(self.parts.items()):
            if offset > end:
                start = end = offset
                runs[start] = bytearray()
            runs[start] += data[end - offset :]
            end = start + len(runs[start])
        return {offset: bytes(data) for offset, data in runs.items()}


@dataclass
class Recording:
    replies: dict[Request, Snapshot] = field(default_factory=dict)
    files: dict[str, FileParts] = field(default_factory=dict)
    logs: list[KeptLog] = field(default_factory=list)
    engine: str | None = None
    stopped: str | None = None
    outside: Recording | None = None


def share_of(snapshot: Snapshot, request: Request) -> Snapshot:
    """Return the part of `snapshot` that answers `request`."""
    failures = {request: snapshot.failures[request]} if request in snapshot.failures else {}
    if isinstance(request, Command):
        output = snapshot.outputs.get(request.argv)
        return Snapshot(outputs={request.argv: output} if output else {}, failures=failures)
    if isinstance(request, Read):
        return Snapshot(
            {path: snapshot.files[path] for path in snapshot.read_paths(request.pattern)}, failures=failures
        )
    return Snapshot(entries=snapshot.listed(request.pattern), failures=failures)


class RecordingHost(Host):
    kind = "replay"  # probes word some requests by the kind, and must ask now what they will ask of the bundle

    def __init__(self, host: Host) -> None:
        self.name, self.engine, self._host = host.name, host.engine, host
        self.stopped = host.stopped
        self.recording = Recording(engine=host.engine)
        self._room = MAX_FILE_BYTES
        if host.outside:
            self.outside = outside = RecordingHost(host.outside)
            self.recording.outside = outside.recording

    def gather(self, requests: Iterable[Request]) -> Snapshot:
        wanted = list(requests)
        snapshot = self._host.gather(wanted)
        self.recording.replies.update({request: share_of(snapshot, request) for request in wanted})
        return snapshot

    def open(self, path: str) -> BinaryIO:
        try:
            file = self._host.open(path)
        except OSError as error:
            self.recording.files[path] = FileParts(failure=error.strerror or "unreadable")
            raise
        kept = self.recording.files.setdefault(path, FileParts(file.seek(0, 2)))
        return cast(BinaryIO, _RecordingReader(file, kept, self))

    def kept_logs(self) -> list[KeptLog]:
        self.recording.logs = self._host.kept_logs()
        self.stopped = self.recording.stopped = self._host.stopped
        return self.recording.logs

    def keep(self, kept: FileParts, offset: int, data: bytes) -> None:
        growth = len(data) - len(kept.parts.get(offset, b""))
        if 0 < growth <= self._room:
            kept.parts[offset] = data
            self._room -= growth


class _RecordingReader(SeekableReader):
    def __init__(self, file: BinaryIO, kept: FileParts, host: RecordingHost) -> None:
        super().__init__(kept.size)
        self._file, self._kept, self._host = file, kept, host

    def read_at(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        data = self._file.read(length)
        self._host.keep(self._kept, offset, data)
        return data

    def close(self) -> None:
        self._file.close()
        super().close()
