"""A target that is reached through a shell."""

from __future__ import annotations

import errno
import os
import re
import shlex
from functools import partial
from typing import BinaryIO, Iterable, Sequence, cast

from jetdoctor.hosts.connection import Connection, Question
from jetdoctor.hosts.failures import error_in, irregular
from jetdoctor.hosts.host import EXECUTE_LIMIT, EXECUTE_TIMEOUT_S, Host, HostKind, not_installed
from jetdoctor.hosts.ranges import BLOCK, BlockReader
from jetdoctor.hosts.records import Record, reply_in
from jetdoctor.hosts.requests import Command, Request
from jetdoctor.hosts.shell_library import READ_TIMEOUT_S, call
from jetdoctor.hosts.snapshot import Entry, Output, Snapshot


class ShellHost(Host):
    def __init__(self, kind: HostKind, connection: Connection) -> None:
        self.name, self.kind, self.connection = connection.name, kind, connection

    def gather(self, requests: Iterable[Request]) -> Snapshot:
        wanted = [request for request in dict.fromkeys(requests) if _can_be_asked(request)]
        snapshot = Snapshot()
        for request, records in zip(wanted, self.connection.ask([*map(_question, wanted)]) if wanted else ()):
            snapshot |= reply_in(records, request)
        return snapshot

    def execute(self, argv: Sequence[str], stdin: bytes = b"", timeout_s: float = EXECUTE_TIMEOUT_S) -> Output:
        command = Command(tuple(argv), timeout_s, EXECUTE_LIMIT)
        if not _can_be_asked(command):
            raise ValueError("embedded null byte")
        reply = reply_in(self.connection.ask([_question(command, stdin)])[0], command)
        if command in reply.failures:
            raise TimeoutError(reply.failures[command])
        return reply.outputs.get(command.argv) or not_installed(argv[0])

    def open(self, path: str) -> BinaryIO:
        if not path or "\0" in path:
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        word = shlex.quote(path if path.startswith("/") else f"./{path}")
        # The first block comes with the size, since every reader starts there.
        script = f"record entry; trying stat -L -c '%f %s' {word}; [ ! -f {word} ] || {{ {_dd(word, 0, 1)}; }}"
        contents = self._contents(script, path)
        found = re.fullmatch(rb"([0-9a-f]{1,4}) ([0-9]{1,18})\n", contents.get("entry", b""))
        if not found:
            raise OSError(errno.EIO, "stat gave a strange answer", path)
        entry = Entry.of_stat(int(found[1], 16), int(found[2]), 0, 0, path)
        if entry.kind != "file":
            raise irregular(path, entry.kind == "folder")
        return cast(BinaryIO, BlockReader(entry.size, partial(self._blocks, path, word), contents.get("blocks", b"")))

    def close(self) -> None:
        self.connection.close()

    def _blocks(self, path: str, word: str, first: int, count: int) -> bytes:
        return self._contents(_dd(word, first, count), path).get("blocks", b"")

    def _contents(self, script: str, path: str) -> dict[str, bytes]:
        records: list[Record] = self.connection.ask([Question(script, path, READ_TIMEOUT_S)])[0]
        for record in records:
            if record.kind == "error":
                raise error_in(record.text, path)
        return {record.kind: record.content for record in records}


def _dd(word: str, first: int, count: int) -> str:
    return f"record blocks; trying dd if={word} bs={BLOCK} skip={first} count={count}"


def _question(request: Request, stdin: bytes = b"") -> Question:
    if isinstance(request, Command):
        return Question(call(request, stdin), request.argv[0], request.timeout_s)
    return Question(call(request), request.pattern, READ_TIMEOUT_S)


def _can_be_asked(request: Request) -> bool:
    """A follow-up is built from a reply, which may hold anything."""
    if isinstance(request, Command):
        return "\0" not in "".join(request.argv)
    return request.pattern.startswith("/") and not re.search("[\0\n]", request.pattern)
