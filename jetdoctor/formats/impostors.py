"""Name the files that get mistaken for a GGUF."""

from __future__ import annotations

_NOT_GGUF = "not a GGUF model"
_CONVERT = "download a GGUF conversion of it"
_BY_START = (
    (
        (b"version https://git-lfs",),
        f"is a Git LFS pointer, {_NOT_GGUF}; run `git lfs pull`, or download the file itself",
    ),
    (
        (b"<!doctype", b"<html", b"<head", b"<body", b"<!--", b"<script"),
        f"is an HTML page, {_NOT_GGUF}; download the file's own link (on Hugging Face: /resolve/, not /blob/)",
    ),
    ((b"<?xml", b"<error"), f"is a server's XML error page, {_NOT_GGUF}; download it again"),
    ((b"lmgg", b"fmgg", b"tjgg"), f"is in the old GGML format, {_NOT_GGUF}; {_CONVERT}"),
    ((b"pk\x03\x04", b"\x80\x02"), f"is a zip archive or a PyTorch checkpoint, {_NOT_GGUF}; unpack it, or {_CONVERT}"),
    ((b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zxz"), f"is compressed, {_NOT_GGUF}; unpack it first"),
    ((b"\x7felf",), f"is a program or a library, {_NOT_GGUF}; `jetdoctor inspect` reads those"),
)
_QUOTED_CHARACTERS = 60


def what_it_is(start: bytes) -> str:
    """Return words that go on from the name of the file that begins with `start`."""
    if not start:
        return "is empty; download it again"
    if b"GGUF".startswith(start):
        return f"is truncated: it ends after {len(start)} bytes; download it again"
    if not start.strip(b"\0"):
        return f"starts with zeros, {_NOT_GGUF}: the download reserved the space and has not filled it"
    if start[8:10] == b'{"' and b"\0" in start[:8]:
        return f"is a safetensors file, {_NOT_GGUF}; {_CONVERT}"
    plain = start.lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    for beginnings, words in _BY_START:
        if plain.startswith(beginnings):
            return words
    text = " ".join(start.decode("utf-8-sig", errors="replace").split())[:_QUOTED_CHARACTERS]
    if text.isprintable() and "\ufffd" not in text:
        return f"is text, {_NOT_GGUF}: it begins `{text}`"
    return f"is {_NOT_GGUF}: it begins with the bytes {start[:4].hex(' ')}, not with GGUF"
