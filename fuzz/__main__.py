import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["jetdoctor"]):
    from fuzz.targets import CHECKOUT, TARGETS

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"usage: python -m fuzz {{{','.join(TARGETS)}}} [-max_total_time=SECONDS]")
name, *options = sys.argv[1:]
# libFuzzer ends the process itself, so the corpus stays for the next run to build on.
corpus = Path(tempfile.gettempdir(), "jetdoctor-corpus", name)
corpus.mkdir(parents=True, exist_ok=True)
for position, seed in enumerate(TARGETS[name].seeds()):
    (corpus / f"seed-{position}").write_bytes(seed)
finds = CHECKOUT / "fixtures" / "fuzz-finds"
finds.mkdir(exist_ok=True)
atheris.Setup(
    [sys.argv[0], str(corpus), "-timeout=10", f"-artifact_prefix={finds}/{name}.", *options], TARGETS[name].run
)
atheris.Fuzz()
