"""Which machine to diagnose."""

from __future__ import annotations

import os
from dataclasses import dataclass

from jetdoctor.hosts import Host
from jetdoctor.hosts.local import LocalHost
from jetdoctor.hosts.tree import TreeHost
from jetdoctor.model import InputError


@dataclass(frozen=True)
class Target:
    """This machine, unless one field says otherwise."""

    root: str | None = None
    demo: bool = False
    no_host: bool = False

    @property
    def is_local(self) -> bool:
        return self == Target()

    @property
    def fix_arguments(self) -> list[str] | None:
        """Return what makes `jetdoctor fix` act on this target, or None where it cannot."""
        if self.demo or self.no_host:
            return None
        return ["--root", self.root] if self.root is not None else []


def open_host(target: Target) -> Host | None:
    if sum((target.root is not None, target.demo, target.no_host)) > 1:
        raise InputError("name one target only")
    if target.no_host:
        return None
    if target.demo:
        from jetdoctor.app.demo import demo_board

        return demo_board()
    if target.root is None:
        return LocalHost()
    if not os.path.isdir(target.root):
        problem = "is not a folder" if os.path.exists(target.root) else "does not exist"
        raise InputError(f"--root {target.root} {problem}")
    return TreeHost(os.fspath(target.root))
