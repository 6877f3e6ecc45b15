"""Lines that give a model's shape and a context's settings, for the memory arithmetic."""

from jetdoctor.logs.cues import Statement, line

_COUNTS = {
    "n_layer": "log_layers",
    "n_embd": "log_embedding",
    "n_head": "log_heads",
    "n_ff": "log_feed_forward",
    "n_embd_head_k": "log_key_length",
    "n_embd_head_v": "log_value_length",
    "n_swa": "log_window",
    "n_expert_used": "log_experts_used",
    "n_vocab": "log_vocabulary",
    "n_ctx_train": "trained_ctx",
    "n_seq_max": "n_parallel",
    "n_ubatch": "n_ubatch",
}
_BENCH_ROW = r"\| (?P<bench_model>[^|]{1,60}?) +\| +(?P<model_size_mib>\d{1,6}[.,]\d\d [MG]iB) \|.* tg ?\d+ +\|"

STATEMENTS = (
    *(Statement(line(f": {name} ", rf": {name} += (?P<{fact}>\d{{1,8}})\b")) for name, fact in _COUNTS.items()),
    Statement(line(": n_head_kv ", r"= \[?(?P<log_kv_heads>\d{1,4}(?:, \d{1,4}){0,511})")),
    Statement(line(": arch ", r": arch += (?P<model_architecture>[\w-]{1,40})")),
    Statement(line(": flash_attn ", r"= (?:0|disabled|off)\b"), {"flash_attention": False}),
    Statement(line("Flash Attention was auto, set to disabled"), {"flash_attention": False}),
    Statement(line(": kv_unified ", "= true"), {"kv_unified": True}),
    Statement(line("using full-size SWA cache"), {"swa_full": True}),
    Statement(line((", K (", "type_k = "), r"(?:, K \(|type_k = ')(?P<cache_type>\w{3,7})")),
    Statement(line("msg=load request", r"Parallel:(?P<n_parallel>\d{1,3}) BatchSize:(?P<n_ubatch>\d{1,6})")),
    Statement(line(" ± ", _BENCH_ROW)),
)
