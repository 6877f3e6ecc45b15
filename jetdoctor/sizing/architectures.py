"""What llama.cpp's code knows about each architecture and a file does not say. From its src/models/."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Architecture(NamedTuple):
    caches: bool = True  # encoders keep nothing between batches
    # Of each `sliding_period` layers the last attends to everything and the rest to a window. 0: all slide.
    sliding_period: int | None = None
    default_window: int = 0
    caching_layers: int | None = None  # later layers share these ones' cache
    # Which layers hold a recurrent state: those without KV heads, all but each n-th, or all (beside any KV cache).
    recurrent: Literal["none", "headless", "interval", "all"] = "none"


_FULL_ATTENTION = """
    apertus arcee arctic baichuan bailingmoe bailingmoe2 bitnet bloom chatglm codeshell command-r dbrx deci deepseek
    deepseek2 dots1 ernie4_5 ernie4_5-moe exaone falcon gemma glm4 glm4moe gpt2 gptneox granite granitemoe
    hunyuan-dense hunyuan-moe internlm2 minicpm minimax-m2 mistral3 mpt nemotron olmo olmoe openelm orion phi2 phi3
    phimoe qwen qwen2 qwen25vl qwen2moe qwen2vl qwen3 qwen3moe qwen3vl qwen3vlmoe seed_oss smollm3 stablelm starcoder
    starcoder2 llama
"""
_ENCODERS = "bert eurobert gemma-embedding jina-bert-v2 jina-bert-v3 modern-bert neo-bert nomic-bert nomic-bert-moe"

ARCHITECTURES = {
    **dict.fromkeys(_FULL_ATTENTION.split(), Architecture()),
    **dict.fromkeys(_ENCODERS.split(), Architecture(caches=False)),
    "cohere2": Architecture(sliding_period=4),
    "gemma2": Architecture(sliding_period=2, default_window=4096),
    "gemma3": Architecture(sliding_period=6),
    "gemma3n": Architecture(sliding_period=5, caching_layers=20),
    "gemma4": Architecture(sliding_period=6),
    "gpt-oss": Architecture(sliding_period=2),
    "gptoss": Architecture(sliding_period=2),  # ollama's spelling
    "llama4": Architecture(sliding_period=4, default_window=8192),
    "olmo2": Architecture(sliding_period=4),
    "olmo3": Architecture(sliding_period=4),
    **dict.fromkeys(("lfm2", "lfm2moe"), Architecture(sliding_period=0, recurrent="headless")),
    **dict.fromkeys(("granitehybrid", "jamba", "nemotron_h", "nemotron_h_moe"), Architecture(recurrent="headless")),
    **dict.fromkeys(("qwen3next", "qwen35", "qwen35moe"), Architecture(recurrent="interval")),
    **dict.fromkeys(("falcon-h1", "mamba", "mamba2", "rwkv6", "rwkv7"), Architecture(recurrent="all")),
}

# For any other: believe a window only where the file lists the layers that use it, which errs on the large side.
UNKNOWN = Architecture(sliding_period=1, recurrent="headless")
