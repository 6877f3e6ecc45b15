"""The little Markdown that the pages need."""

from __future__ import annotations

import re
from typing import Iterable, Sequence


def prose(text: str) -> str:
    """Escape what Markdown would swallow, outside code spans."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"[<*]", r"\\\g<0>", part) for part in parts[::2]]
    return "`".join(parts)


def code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def block(lines: Iterable[str], indent: str = "") -> str:
    return "\n".join(indent + line for line in ("```", *"\n".join(lines).split("\n"), "```"))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def page(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
