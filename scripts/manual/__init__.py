"""The pages of the manual that follow from the code and the rules. `python -m scripts.manual` writes them."""

from __future__ import annotations

from scripts.manual.causes import cause_pages
from scripts.manual.commands import commands_page
from scripts.manual.facts import facts_page
from scripts.manual.schema import schema_file

_NOTICE = "<!-- Made by `python -m scripts.manual`; change its source, not this page. -->\n"


def generated_files() -> dict[str, str]:
    """Return each file's text by its path under docs/."""
    pages = {"commands.md": commands_page(), "facts.md": facts_page(), **cause_pages()}
    return {"report.schema.json": schema_file(), **{path: _NOTICE + text for path, text in pages.items()}}
