"""One topic a file: what to ask a target, and a pure function from its replies to facts."""

from jetdoctor.probes import (
    board,
    carveouts,
    container,
    cuda,
    devices,
    disk,
    gpu,
    limits,
    memory,
    nvmap,
    packages,
    power,
    release,
    swap,
    thermal,
)
from jetdoctor.probes.probe import Probe, StrangeReplyError

# In the order of `check`'s lines; a probe may use the facts of those before it.
BOARD_PROBES = tuple(
    topic.PROBE
    for topic in (
        board,
        container,
        release,
        packages,
        cuda,
        devices,
        gpu,
        memory,
        nvmap,
        carveouts,
        swap,
        limits,
        power,
        thermal,
        disk,
    )
)

__all__ = ["BOARD_PROBES", "Probe", "StrangeReplyError"]
