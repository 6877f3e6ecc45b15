"""Lines that carry facts, across the programs' eras. A group's name is the fact's."""

from jetdoctor.logs.statements import allocation, backends, building, load, machine, program, shape

_TOPICS = (program, machine, backends, load, allocation, building, shape)
STATEMENTS = tuple(statement for topic in _TOPICS for statement in topic.STATEMENTS)

# What a run that goes on to work has got past.
ALARMS = ("nvmap_refused", "alloc_failed", "requested_mib", "failed_buffer", "cuda_error", "cuda_call")
