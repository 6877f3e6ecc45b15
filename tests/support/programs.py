"""The real llama.cpp, ollama and model that scripts/install-test-programs installs."""

import os
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ.get("JETDOCTOR_TEST_PROGRAMS", "/nonexistent"))
LLAMA_BIN = PROGRAMS / "llama" / "bin"
OLLAMA = PROGRAMS / "ollama" / "bin" / "ollama"
OLLAMA_MODELS = PROGRAMS / "ollama-models"  # holds the model as "smol"
MODEL = PROGRAMS / "model.gguf"

needs_programs = pytest.mark.skipif(not MODEL.exists(), reason="run scripts/install-test-programs first")
