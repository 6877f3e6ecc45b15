"""The rules and the demo, wherever this copy of jetdoctor keeps them."""

from __future__ import annotations

from pathlib import Path

from jetdoctor.engine.loader import Folder

_PACKAGE = Path(__file__).parent.parent


def packaged_folder(name: str) -> Folder:
    """Return a folder of a wheel, of a checkout or of the single-file build."""
    if _PACKAGE.parent.is_file():
        import zipfile

        return zipfile.Path(_PACKAGE.parent, f"{_PACKAGE.name}/data/{name}/")
    installed = _PACKAGE / "data" / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


def packaged_file(folder: str, name: str) -> bytes:
    return next(entry for entry in packaged_folder(folder).iterdir() if entry.name == name).read_bytes()
