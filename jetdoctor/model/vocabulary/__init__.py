"""Every fact that a rule may name, with its type and how long it stays true."""

from jetdoctor.model.vocabulary import binaries, board, derived, log, programs, sizing
from jetdoctor.model.vocabulary.terms import Kind, Life, Term

VOCABULARY = {**board.TERMS, **log.TERMS, **derived.TERMS, **binaries.TERMS, **programs.TERMS, **sizing.TERMS}

__all__ = ["VOCABULARY", "Kind", "Life", "Term"]
