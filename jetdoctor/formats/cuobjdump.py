"""cuobjdump's plain dump. Unlike -lelf, it keeps a cubin's f suffix."""

from __future__ import annotations

import re

from jetdoctor.formats.fatbin import Image

_IMAGE = r"Fatbin (elf|ptx) code:\n=+\narch = [a-z]+_([0-9]{2,3})([af]?)\ncode version = \[([0-9]+),([0-9]+)\]"


def read_dump(dump: str) -> list[Image]:
    return [
        Image("ptx", int(arch), suffix, (int(major), int(minor))) if kind == "ptx" else Image("sass", int(arch), suffix)
        for kind, arch, suffix, major, minor in re.findall(_IMAGE, dump)
    ]
