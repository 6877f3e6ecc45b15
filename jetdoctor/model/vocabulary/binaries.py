"""Facts that `inspect` and the driver give."""

from __future__ import annotations

from jetdoctor.model.vocabulary.terms import Term

TERMS: dict[str, Term] = {}
