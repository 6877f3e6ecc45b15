"""Models of each family, with the keys and the tensors that llama.cpp asks for."""

from dataclasses import dataclass, field

from tests.support.ggufs import write_gguf


@dataclass(frozen=True)
class Sketch:
    """`layer` names the blocks of a layer, or is a function from a layer's number to them."""

    architecture: str
    layers: int
    embedding: int
    feed_forward: object
    heads: int
    kv_heads: object
    head: int
    vocabulary: int
    layer: object = "attention ffn"
    tied: bool = True
    keys: dict = field(default_factory=dict)
    tensors: dict = field(default_factory=dict)

    def write(self, path, more_keys=None, more_tensors=None):
        own = {
            "block_count": self.layers,
            "context_length": 131072,
            "embedding_length": self.embedding,
            "feed_forward_length": self.feed_forward,
            "vocab_size": self.vocabulary,
            "attention.head_count": self.heads,
            "attention.head_count_kv": self.kv_heads,
            "attention.key_length": self.head,
            "attention.value_length": self.head,
            "attention.layer_norm_rms_epsilon": 1e-5,
            **self.keys,
        }
        keys = {"general.file_type": 7, "tokenizer.ggml.model": "none", **{f"{{arch}}.{k}": v for k, v in own.items()}}
        tensors = {**self.all_tensors(), **(more_tensors or {})}
        return write_gguf(path, self.architecture, {**keys, **(more_keys or {})}, tensors)

    def all_tensors(self):
        table = (self.embedding, self.vocabulary)
        norm = "token_embd_norm" if self.architecture.startswith("lfm2") else "output_norm"
        tensors = {"token_embd": table, norm: (self.embedding,), **({} if self.tied else {"output": table})}
        for number in range(self.layers):
            tensors[f"blk.{number}.attn_norm"] = (self.embedding,)
            for block in (self.layer(number) if callable(self.layer) else self.layer).split():
                tensors.update({f"blk.{number}.{name}": shape for name, shape in self._block(block, number).items()})
        tensors.update(self.tensors)
        bare = (".bias", ".ssm_a", ".ssm_d")
        return {name if name.endswith(bare) else f"{name}.weight": shape for name, shape in tensors.items()}

    def _block(self, block, number):
        kv_heads, wide = (v[number] if isinstance(v, list) else v for v in (self.kv_heads, self.feed_forward))
        key = self.keys.get
        head = key("attention.key_length_swa") if block.startswith("narrow") else self.head
        e, q, kv = self.embedding, self.heads * head, kv_heads * head
        experts, expert = key("expert_count"), key("expert_feed_forward_length", wide)
        inner, ranks, groups = key("ssm.inner_size", 0), key("ssm.time_step_rank", 0), key("ssm.group_count", 1)
        mixed = inner + 2 * groups * key("ssm.state_size", 0)
        rank, per_layer = key("attention.kv_lora_rank", 0), key("embedding_length_per_layer_input")
        attention = {"attn_q": (e, q), "attn_k": (e, kv), "attn_v": (e, kv), "attn_output": (q, e)}
        head_norms = {"attn_q_norm": (head,), "attn_k_norm": (head,)}
        dense = {"ffn_gate": (e, wide), "ffn_up": (e, wide), "ffn_down": (wide, e)}
        routed = {
            "ffn_gate_inp": (e, experts),
            **dict.fromkeys(("ffn_gate_exps", "ffn_up_exps"), (e, expert, experts)),
            "ffn_down_exps": (expert, e, experts),
        }
        blocks = {
            "attention": attention,
            "normed": {**attention, **head_norms},
            "narrow": {**attention, **head_norms},
            "gated": {**attention, **head_norms, "attn_q": (e, 2 * q)},
            "fused": {"attn_qkv": (e, q + 2 * kv), "attn_output": (q, e)},
            "latent": {
                "attn_q": (e, self.heads * 192), "attn_kv_a_norm": (rank,), "attn_kv_a_mqa": (e, rank + 64),
                "attn_k_b": (128, rank, self.heads), "attn_v_b": (rank, 128, self.heads),
                "attn_output": (self.heads * 128, e),
            },
            "ffn": {"ffn_norm": (e,), **dense},
            "late-ffn": {"post_attention_norm": (e,), **dense},
            "fused-ffn": {"ffn_norm": (e,), "ffn_up": (e, 2 * wide), "ffn_down": (wide, e)},
            "bare-ffn": {"ffn_up": (e, wide), "ffn_down": (wide, e)},
            "experts": {"ffn_norm": (e,), **routed},
            "post-norms": {"post_attention_norm": (e,), "post_ffw_norm": (e,)},
            "per-layer": {"inp_gate": (e, per_layer), "proj": (per_layer, e), "post_norm": (e,)},
            "gpt-oss": {
                **routed, "post_attention_norm": (e,), "attn_sinks": (self.heads,), "attn_output.bias": (e,),
                "attn_q.bias": (q,), "attn_k.bias": (kv,), "attn_v.bias": (kv,), "ffn_gate_inp.bias": (experts,),
                "ffn_gate_exps.bias": (expert, experts), "ffn_up_exps.bias": (expert, experts),
                "ffn_down_exps.bias": (e, experts),
            },
            "mamba2": {
                "ssm_in": (e, inner + mixed + ranks), "ssm_conv1d": (4, mixed), "ssm_conv1d.bias": (mixed,),
                "ssm_dt.bias": (ranks,), "ssm_a": (1, ranks), "ssm_d": (1, ranks),
                "ssm_norm": (inner // groups, groups), "ssm_out": (inner, e),
            },
            "delta": {
                "attn_qkv": (e, mixed), "attn_gate": (e, inner), "ssm_conv1d": (4, mixed), "ssm_dt.bias": (ranks,),
                "ssm_a": (ranks,), "ssm_beta": (e, ranks), "ssm_alpha": (e, ranks),
                "ssm_norm": (key("ssm.state_size"),), "ssm_out": (inner, e),
            },
            "convolution": {"shortconv.conv": (3, e), "shortconv.in_proj": (e, 3 * e), "shortconv.out_proj": (e, e)},
        }  # fmt: skip
        return blocks[block]


def _experts(count, used, width):
    return {"expert_count": count, "expert_used_count": used, "expert_feed_forward_length": width}


def _ssm(inner, state, groups, ranks):
    sizes = {"conv_kernel": 4, "inner_size": inner, "state_size": state, "group_count": groups, "time_step_rank": ranks}
    return {f"ssm.{name}": size for name, size in sizes.items()}


def _window(cells):
    return {"attention.sliding_window": cells}


_LFM2 = [8 * (layer in (2, 5, 8, 10, 12, 14)) for layer in range(16)]
_GRANITE = [4 * (layer % 10 == 5) for layer in range(40)]
_NEMOTRON = ["mamba2", "bare-ffn", "mamba2", "attention", "bare-ffn", "mamba2"] * 4
_GEMMA4_SLIDES = [layer % 5 != 4 for layer in range(35)]

FAMILIES = {
    "llama-8b": Sketch("llama", 32, 4096, 14336, 32, 8, 128, 128256, tied=False),
    "llama-small-vocabulary": Sketch("llama", 22, 2048, 5632, 32, 4, 64, 32000, tied=False),
    "llama-135m": Sketch("llama", 30, 576, 1536, 9, 3, 64, 49152),
    "qwen2": Sketch("qwen2", 24, 896, 4864, 14, 2, 64, 151936),
    "qwen3": Sketch("qwen3", 28, 1024, 3072, 16, 8, 128, 151936, "normed ffn"),
    "qwen3moe": Sketch("qwen3moe", 24, 2048, 6144, 32, 4, 128, 151936, "normed experts", False, _experts(64, 8, 768)),
    "phi3": Sketch("phi3", 32, 3072, 8192, 24, 8, 128, 200064, "fused fused-ffn", keys=_window(2047)),
    "gemma2": Sketch("gemma2", 26, 2304, 9216, 8, 4, 256, 256000, "attention ffn post-norms"),
    "gemma3": Sketch("gemma3", 34, 2560, 10240, 8, 4, 256, 262208, "normed ffn post-norms", keys=_window(1024)),
    "gemma3-270m": Sketch("gemma3", 18, 640, 2048, 4, 1, 256, 262144, "normed ffn post-norms", keys=_window(512)),
    "gemma3-no-window": Sketch("gemma3", 18, 640, 2048, 4, 1, 256, 262144, "normed ffn post-norms"),
    "gemma4": Sketch(
        "gemma4", 35, 1536, 6144, 8, 1, 512, 262144,
        lambda layer: f"{'narrow' if _GEMMA4_SLIDES[layer] else 'normed'} ffn post-norms per-layer",
        keys={
            **_window(512), "attention.sliding_window_pattern": _GEMMA4_SLIDES, "attention.shared_kv_layers": 20,
            "attention.key_length_swa": 256, "attention.value_length_swa": 256, "rope.dimension_count_swa": 256,
            "embedding_length_per_layer_input": 256,
        },
        tensors={
            "per_layer_token_embd": (256 * 35, 262144), "per_layer_model_proj": (1536, 256 * 35),
            "per_layer_proj_norm": (256,), "rope_freqs": (256,),
        },
    ),
    "gpt-oss": Sketch(
        "gpt-oss", 24, 2880, 2880, 64, 8, 64, 201088, "attention gpt-oss", False,
        {**_window(128), **_experts(32, 4, 2880)},
    ),
    "lfm2": Sketch(
        "lfm2", 16, 2048, 8192, 32, _LFM2, 64, 65536,
        lambda layer: "normed ffn" if _LFM2[layer] else "convolution ffn", keys={"shortconv.l_cache": 3},
    ),
    "granitehybrid": Sketch(
        "granitehybrid", 40, 1536, 512, 12, _GRANITE, 128, 100352,
        lambda layer: "attention experts" if _GRANITE[layer] else "mamba2 experts",
        keys={**_ssm(3072, 128, 1, 48), **_experts(64, 6, 512), "logit_scale": 6.0},
    ),
    "nemotron_h": Sketch(
        "nemotron_h", 24, 3136, [12544 * (kind == "bare-ffn") for kind in _NEMOTRON], 40,
        [8 * (kind == "attention") for kind in _NEMOTRON], 128, 131072, _NEMOTRON.__getitem__,
        keys={**_ssm(7680, 128, 8, 96), "attention.layer_norm_epsilon": 1e-5},
    ),
    "mamba2": Sketch("mamba2", 48, 1024, 0, 32, 0, 0, 50288, "mamba2", keys=_ssm(2048, 128, 1, 32)),
    "qwen35": Sketch(
        "qwen35", 24, 2048, 6144, 8, 2, 256, 248320,
        lambda layer: "gated late-ffn" if layer % 4 == 3 else "delta late-ffn",
        keys={**_ssm(2048, 128, 16, 16), "rope.dimension_sections": [11, 11, 10, 0], "rope.dimension_count": 64},
    ),
    "deepseek2": Sketch(
        "deepseek2", 27, 2048, 10944, 16, 1, 576, 102400, "latent ffn",
        keys={
            "attention.value_length": 512, "attention.key_length_mla": 192, "attention.value_length_mla": 128,
            "attention.kv_lora_rank": 512, "rope.dimension_count": 64, "leading_dense_block_count": 27,
            "expert_feed_forward_length": 1408, "expert_shared_count": 0,
        },
    ),
}  # fmt: skip
