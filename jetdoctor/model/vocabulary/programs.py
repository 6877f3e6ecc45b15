"""Facts about the installed llama.cpp, ollama and Docker."""

from __future__ import annotations

from jetdoctor.model.vocabulary.terms import Term

TERMS: dict[str, Term] = {}
