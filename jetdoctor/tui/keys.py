"""How every key is bound."""

from __future__ import annotations

from textual.binding import Binding


def key(keys: str, action: str, label: str = "", shown_as: str | None = None) -> Binding:
    """With a `label`, it stands in the footer.

    Only priority bindings act in the order of typing. A slow link delivers keys in bursts, and otherwise the q of
    `/q8` would quit before the search line had opened.
    """
    return Binding(keys, action, label, show=bool(label), key_display=shown_as, priority=True)
