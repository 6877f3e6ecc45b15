"""Replies as a sequence of records, the form they have on a connection and in a bundle."""

from __future__ import annotations

import errno
import os
import re
from typing import Iterator, NamedTuple, Sequence

from jetdoctor.hosts.failures import error_in, first_failure
from jetdoctor.hosts.requests import Command, Read, Request, path_matches
from jetdoctor.hosts.snapshot import KINDS, Entry, Output, Snapshot

_STAT = re.compile(rb"([0-9a-f]{1,4}) ([0-9]{1,19}) ([0-9]{1,10}) ([0-9]{1,10})\n(/[^\0]*)?", re.DOTALL)
_LONGEST_NAME = 255
_TYPE_BITS = {kind: bits for bits, kind in KINDS.items()}


class Record(NamedTuple):
    kind: str
    text: str = ""
    content: bytes = b""


def reply_in(records: Sequence[Record], request: Request) -> Snapshot:
    """Read the reply to one request. Paths that it did not ask for, and bytes past its limit, are dropped."""
    last = {record.kind: record for record in records}
    reply = _output(last, request) if isinstance(request, Command) else _paths(records, request)
    if "late" in last:
        return Snapshot(failures={request: request.lateness if isinstance(request, Command) else "timed out"})
    return reply | Snapshot(failures={request: last["failed"].text}) if "failed" in last else reply


def records_of(reply: Snapshot, request: Request) -> Iterator[Record]:
    """The inverse of `reply_in`."""
    for path, data in reply.files.items():
        yield Record("file", path, data)
    for path, entry in reply.entries.items():
        figures = f"{_TYPE_BITS.get(entry.kind, 0) | entry.mode:x} {entry.size} {entry.uid} {entry.gid}"
        yield Record("entry", path, os.fsencode(f"{figures}\n{entry.real_path}\n"))
    for output in reply.outputs.values():
        yield from (Record("stdout", "", output.stdout), Record("stderr", "", output.stderr))
        yield Record("status", str(output.status))
    if request in reply.failures:
        yield Record("failed", reply.failures[request])


def _output(last: dict[str, Record], command: Command) -> Snapshot:
    if not {"stdout", "stderr", "status"} <= last.keys():
        return Snapshot()
    if not re.fullmatch("-?[0-9]{1,3}", last["status"].text):
        return Snapshot(failures={command: f"{command.argv[0]} gave no exit status"})
    stdout, stderr = (last[stream].content[: command.limit] for stream in ("stdout", "stderr"))
    return Snapshot(outputs={command.argv: Output(int(last["status"].text), stdout, stderr)})


def _paths(records: Sequence[Record], request: Request) -> Snapshot:
    assert not isinstance(request, Command)
    files: dict[str, bytes] = {}
    entries: dict[str, Entry] = {}
    errors: list[tuple[str, OSError]] = []
    rows: dict[str, list[bytes]] = {}
    for record, following in zip(records, [*records[1:], Record("")]):
        path = record.text
        if record.kind == "denied":
            errors.append((path, OSError(errno.EACCES, os.strerror(errno.EACCES))))
        elif record.kind == "lines":  # as grep prints them for several files
            for line in record.content.split(b"\n"):
                name, _, rest = line.partition(b":")
                rows.setdefault(os.fsdecode(name), []).append(rest + b"\n")
        elif record.kind not in ("file", "entry") or not _is_asked(path, request.pattern):
            continue
        elif following.kind == "error":
            errors.append((path, error_in(following.text, path)))
        elif isinstance(request, Read):
            # The line end that `keep` adds to an unfinished line may pass the limit.
            files[path] = record.content[: request.limit + bool(request.keep)]
        elif found := _STAT.fullmatch(record.content):
            real_path = os.fsdecode((found[5] or b"").rstrip(b"\n")) or path
            entries[path] = Entry.of_stat(int(found[1], 16), int(found[2]), int(found[3]), int(found[4]), real_path)
        else:
            errors.append((path, OSError(errno.EIO, "stat gave a strange answer")))
    files.update({path: b"".join(lines) for path, lines in rows.items() if path in files})
    return Snapshot(files, entries, failures=first_failure(request, errors))


def _is_asked(path: str, pattern: str) -> bool:
    possible = "\0" not in path and max(map(len, path.split("/"))) <= _LONGEST_NAME
    return possible and path_matches(path, pattern)
