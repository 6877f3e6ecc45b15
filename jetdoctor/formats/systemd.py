"""The [Service] section of a systemd unit and its drop-ins."""

from __future__ import annotations

import shlex
from typing import Iterable


def service_settings(files: Iterable[str]) -> dict[str, list[str]]:
    """Return each key's values in order. An empty value clears the earlier ones."""
    settings: dict[str, list[str]] = {}
    for file in files:
        section = ""
        for line in map(str.strip, file.replace("\\\n", " ").splitlines()):
            key, equals, value = (part.strip() for part in line.partition("="))
            if line.startswith("["):
                section = line
            elif section == "[Service]" and equals and not line.startswith(("#", ";")):
                settings[key] = [*settings.get(key, ()), value] if value else []
    return settings


def words(values: Iterable[str]) -> list[str]:
    """Split values at spaces outside quotes. systemd ignores a line whose quotes do not close."""
    found = []
    for value in values:
        try:
            found += shlex.split(value)
        except ValueError:
            continue
    return found
