"""`fit` on a header with a large vocabulary, beside `jetdoctor rules`."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from benchmarks.measure import JETDOCTOR, MissingPeerError, Row, paired

_TOKENS = 260_000
_TIMES_RULES = 2
_PEAK_MIB = 60


def rows(work: Path) -> Iterator[Row]:
    try:
        from tests.support.families import FAMILIES
        from tests.support.ggufs import tokenizer
    except ImportError:
        raise MissingPeerError("the gguf package is not installed (pip install gguf)") from None
    model = str(FAMILIES["gemma3"].write(work / "large-vocabulary.gguf", tokenizer(_TOKENS)))
    fit = [JETDOCTOR, "fit", model]
    # A model that does not fit also loads the rules, which makes it the slower case.
    cases = {"on this machine": fit, "too large for the board": [*fit, "--board", "nano-2gb"]}
    rules, *costs = paired([JETDOCTOR, "rules"], *cases.values())
    for case, cost in zip(cases, costs):
        ratio = cost.seconds / rules.seconds
        yield Row(
            f"`fit`, {_TOKENS:,} tokens and as many merges, {case}",
            f"at most {_TIMES_RULES} x `jetdoctor rules`, under {_PEAK_MIB} MiB",
            f"{cost.seconds:.2f} s, {ratio:.2f} x, {cost.peak_mib:.0f} MiB",
            ratio <= _TIMES_RULES and cost.peak_mib < _PEAK_MIB,
        )
