"""Readers of binary formats: bytes in, values out."""
