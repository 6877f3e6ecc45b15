"""Lines that carry facts, across the programs' eras. A group's name is the fact's."""

from jetdoctor.logs.model_statements import MODEL_STATEMENTS
from jetdoctor.logs.statements import allocation, backends, building, load, machine, program

STATEMENTS = (
    *(cue for topic in (program, machine, backends, load, allocation, building) for cue in topic.STATEMENTS),
    *MODEL_STATEMENTS,
)

# What a run that goes on to work has got past.
ALARMS = ("nvmap_refused", "alloc_failed", "requested_mib", "failed_buffer", "cuda_error", "cuda_call")
