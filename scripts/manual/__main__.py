from pathlib import Path

from scripts.manual import generated_files

DOCS = Path(__file__).parents[2] / "docs"

(DOCS / "causes").mkdir(exist_ok=True)
for stale in (DOCS / "causes").glob("*.md"):
    stale.unlink()
for path, text in generated_files().items():
    (DOCS / path).write_text(text, encoding="utf-8")
