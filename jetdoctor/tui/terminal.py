"""Lend the terminal to something that must talk to the user itself, such as sudo."""

from __future__ import annotations

import signal
from contextlib import contextmanager, suppress
from typing import Any, Iterator

from textual.app import App


@contextmanager
def plain_terminal(app: App[Any]) -> Iterator[None]:
    """Ctrl+C and Ctrl+D end only the block."""
    failure = None
    # asyncio's own handler would cancel the whole app.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with app.suspend():
        try:
            with suppress(KeyboardInterrupt, EOFError):
                yield
        except Exception as error:  # Textual takes the terminal back only after a block that ends well
            failure = error
    signal.signal(signal.SIGINT, handler)
    if failure:
        raise failure
