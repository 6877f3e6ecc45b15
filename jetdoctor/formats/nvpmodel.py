"""nvpmodel.conf. Mode numbers differ by board, so modes are looked up by name."""

from __future__ import annotations

import re
from typing import NamedTuple

# Anchored, because the comments at the top of the file repeat this syntax.
_MODE = re.compile(r"^< *POWER_MODEL +ID=(?P<id>[0-9]{1,3}) +NAME=(?P<name>[\w-]{1,40}) *>", re.MULTILINE)
_DEFAULT = re.compile(r"^< *PM_CONFIG +DEFAULT=([0-9]{1,3})", re.MULTILINE)
_CORE_ONLINE = re.compile(r"^CPU_ONLINE +CORE_[0-9]+ +1", re.MULTILINE)


class PowerMode(NamedTuple):
    id: int
    name: str
    cores: int

    @property
    def watts(self) -> float | None:
        """The budget that the name states; TX2's MAXQ and MAXP modes state none."""
        if self.name.startswith("MAXN"):
            return float("inf")
        stated = re.search(r"([0-9]+)W", self.name)
        return float(stated[1]) if stated else 7.5 if self.name == "MAXQ" else None


def modes(conf: str) -> list[PowerMode]:
    heads = list(_MODE.finditer(conf))
    ends = [head.start() for head in heads[1:]] + [len(conf)]
    return [
        PowerMode(int(head["id"]), head["name"], len(_CORE_ONLINE.findall(conf, head.end(), end)))
        for head, end in zip(heads, ends)
    ]


def default_id(conf: str) -> int | None:
    found = _DEFAULT.search(conf)
    return int(found[1]) if found else None


def fastest(choices: list[PowerMode]) -> PowerMode:
    return max(choices, key=lambda mode: (mode.watts or 0, mode.cores))
