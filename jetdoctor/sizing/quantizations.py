"""What a model would weigh in a smaller quantization."""

from __future__ import annotations

import re
from typing import Iterator

from jetdoctor.sizing.weights import Model

# Bits per weight of llama-quantize's mixes, on a large model.
_BITS = {"Q8_0": 8.5, "Q6_K": 6.6, "Q5_K_M": 5.7, "Q4_K_M": 4.9, "IQ4_XS": 4.4, "Q3_K_M": 4.0, "Q2_K": 3.2}
_SCALE_BITS = 0.6  # what a block's scales add to the figure in a quantization's name
_CLEARLY_SMALLER = 0.95


def smaller_quantizations(model: Model) -> Iterator[Model]:
    """Yield the model in each smaller quantization, the best first."""
    if model.quantization == "MXFP4":  # its experts stay as they are in every published mix
        return
    own_bits = _usual_bits(model)
    for name, bits in _BITS.items():
        if bits < _CLEARLY_SMALLER * own_bits:
            # The mixes keep a tied embedding at 6 bits or more.
            tied_bytes = round(model.tied_bytes * min(max(bits, _BITS["Q6_K"]) / own_bits, 1))
            other_bytes = round((model.weights_bytes - model.tied_bytes) * bits / own_bits)
            yield model._replace(quantization=name, weights_bytes=other_bytes + tied_bytes, tied_bytes=tied_bytes)


def _usual_bits(model: Model) -> float:
    """Go by the name where there is one: a small model's embedding makes its Q4_K_M as dense as a large one's Q6_K."""
    if model.quantization in _BITS:
        return _BITS[model.quantization]
    named = re.search("Q([0-9])", model.quantization or "")
    return int(named[1]) + _SCALE_BITS if named else model.bits_per_weight
