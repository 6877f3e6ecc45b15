"""Set one value in a JSON text, and leave every other byte as its author wrote it."""

from __future__ import annotations

import json
import re
from typing import Iterator, Sequence

_BETWEEN = re.compile(r"[\s,:\ufeff]*")
_DECODER = json.JSONDecoder()


def with_value(text: str, keys: Sequence[str], value: object) -> str:
    """`text` must be a valid object. Objects on the way to the last key are made where they are missing."""
    indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return _set(text, _skip(text, 0), keys, value, indent[1] if indent else "    ", 1)


def _set(text: str, brace: int, keys: Sequence[str], value: object, unit: str, depth: int) -> str:
    members = {key: span for key, *span in _members(text, brace)}
    key, *deeper = keys
    if deeper and key in members and text[members[key][0]] == "{":
        return _set(text, members[key][0], deeper, value, unit, depth + 1)
    for name in reversed(deeper):
        value = {name: value}
    newline = "\r\n" if "\r\n" in text else "\n"
    margin = newline + unit * depth
    written = json.dumps(value, indent=unit).replace("\n", margin)
    if key in members:
        start, end = members[key]
        return text[:start] + written + text[end:]
    member = f"{margin}{json.dumps(key)}: {written}"
    if not members:
        return f"{text[: brace + 1]}{member}{newline}{unit * (depth - 1)}{text[_skip(text, brace + 1) :]}"
    end = max(end for _, end in members.values())
    return f"{text[:end]},{member}{text[end:]}"


def _members(text: str, brace: int) -> Iterator[tuple[str, int, int]]:
    """Yield each key of an object, with where its value starts and ends."""
    end = brace + 1
    while text[_skip(text, end)] != "}":
        key, end = _DECODER.raw_decode(text, _skip(text, end))
        start = _skip(text, end)
        end = _DECODER.raw_decode(text, start)[1]
        yield key, start, end


def _skip(text: str, position: int) -> int:
    found = _BETWEEN.match(text, position)
    assert found
    return found.end()
