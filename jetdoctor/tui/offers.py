"""Commands to copy, each with what it is for."""

from __future__ import annotations

from typing import Iterable, Protocol, Sequence


class Advice(Protocol):
    """What a fix, a change of settings and a way to win memory back have in common."""

    @property
    def title(self) -> str: ...
    @property
    def commands(self) -> Sequence[str]: ...


def offers_of(advice: Iterable[Advice]) -> list[tuple[str, str]]:
    return [(one.title, "\n".join(one.commands)) for one in advice if one.commands]
