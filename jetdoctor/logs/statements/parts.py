"""Pieces that several statements share."""

SIZE = r"\d{1,12}(?:[.,]\d{1,6})? ?(?:[KMGT]i?B|mb|B)"
VERSION = r"\d{1,3}\.\d{1,3}"
BUILD = r"(?P<program_version>[1-9]\d{1,5})"
LLAMA = {"program": "llama.cpp"}
OLLAMA = {"program": "ollama"}
