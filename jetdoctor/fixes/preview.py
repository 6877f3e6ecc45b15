"""A target that fixes can be planned for and never applied to: stored replies, or a container."""

from __future__ import annotations

from typing import NoReturn

from jetdoctor.fixes.machine import Machine, Node, RefusalError
from jetdoctor.hosts import Host, List, Read
from jetdoctor.hosts.requests import literal


class PreviewMachine(Machine):
    def __init__(self, host: Host) -> None:
        self._host = host

    def resolve(self, path: str) -> str:
        return path

    def look(self, path: str) -> Node | None:
        snapshot = self._host.gather([Read(literal(path)), List(literal(path))])
        entry, content = snapshot.entries.get(path), snapshot.files.get(path)
        if entry is None and content is None:
            return None
        owner = (entry.uid, entry.gid) if entry else None
        return Node("other", owner=owner) if content is None else Node("file", content, owner=owner)

    def names(self, folder: str) -> list[str]:
        return []

    def refuse(self, *_: object, **__: object) -> NoReturn:
        raise RefusalError(f"{self._host.name} cannot be changed; --dry-run shows the plan")

    put = clone = rename = remove = prune = lock = refuse
