"""The command line."""

from jetdoctor.cli.main import main

__all__ = ["main"]
