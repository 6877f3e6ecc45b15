"""Facts from memory arithmetic."""

from jetdoctor.model.vocabulary.terms import Term

TERMS = {
    "alloc_verdict": Term(
        "text", "load", "why an allocation failed: weights, context, held, fits, seems-to-fit or unclear"
    ),
    "left_mib": Term("number", "load", "free memory less the buffers that the run had taken since"),
    "held_mib": Term("number", "load", "memory in use before the load began"),
    "suggested_ctx": Term("number", "load", "a context length that should fit"),
}
