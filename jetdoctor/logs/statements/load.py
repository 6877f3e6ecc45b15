"""A model load: its buffers, the free memory and the speed."""

from jetdoctor.logs.cues import Statement, line
from jetdoctor.logs.statements.parts import SIZE

STATEMENTS = (
    Statement(line("loaded meta data with", r" tensors from (?P<model>.{1,400}?)(?: \(version |$)"), until="model"),
    Statement(
        line(
            ("--model ", "loading model ", "to load model ", "with model ", "GGUF file '"),
            r"(?:--model |model(?: from)? '|GGUF file ')(?P<model>(?<=')[^']{1,400}|[^\s\"']{1,400})",
        ),
        until="model",
    ),
    Statement(line("no_alloc ", r"no_alloc += 1"), {"dry_run": True}),
    Statement(line("no_alloc ", r"no_alloc += 0"), {"dry_run": False}),
    Statement(line((": file size ", ": model size "), rf"(?:info|meta): \w+ size += (?P<model_size_mib>{SIZE})")),
    Statement(
        line((": n_ctx ", "KvSize:", "--ctx-size "), r"(?:: n_ctx += |KvSize:|--ctx-size )(?P<n_ctx>[1-9]\d{0,8})"),
        until="alloc_failed",
    ),
    Statement(
        line(
            ("CUDA0 model buffer", "CUDA0 buffer size", "CUDA0 total size", "tensors: VRAM used"),
            rf"(?:size =|used:) +(?P<weights_gpu_mib>{SIZE})",
        )
    ),
    Statement(
        line(" buffer size", rf"tensors: +(?:CPU\w*|CUDA_Host)(?: model)? buffer size = +(?P<weights_cpu_mib>{SIZE})")
    ),
    Statement(line('msg="model weights"', rf'=CUDA0 size="(?P<weights_gpu_mib>{SIZE})')),
    Statement(line('msg="model weights"', rf'=CPU size="(?P<weights_cpu_mib>{SIZE})')),
    Statement(line("CUDA0 KV buffer", rf"size = +(?P<kv_gpu_mib>{SIZE})"), until="kv_gpu_mib"),
    Statement(line("using device CUDA0", rf"- (?P<free_mib>{SIZE}) free"), until="alloc_failed"),
    Statement(line("CUDA freeMem", rf"freeMem (?P<free_mib>{SIZE})"), until="alloc_failed"),
    Statement(
        line(("inference compute", 'msg="gpu memory"'), rf'library=(?:cuda|CUDA).* available="(?P<free_mib>{SIZE})"'),
        until="alloc_failed",
    ),
    Statement(
        line("memory.available=", rf'memory\.available="\[?(?P<free_mib>{SIZE})', "library=cpu"), until="alloc_failed"
    ),
    Statement(
        line("available_memory_kb: ", r"available_memory_(?P<free_latest_mib>kb: \d{1,12})"), until="alloc_failed"
    ),
    Statement(
        line(("runner started in", "server started in"), r"started in (?P<start_seconds>\d{1,6}\.\d+) seconds"),
        until="start_seconds",
    ),
    Statement(line(" load time =", r"= +(?P<load_ms>\d{1,9}[.,]\d+) ms")),
    Statement(line(" eval time =", r"(?P<tokens_per_second>\d{1,6}[.,]\d+) tokens per second", "prompt eval")),
    Statement(
        line(("Generation: ", "eval rate:"), r"(?:Generation:|^eval rate:) +(?P<tokens_per_second>\d{1,6}[.,]\d+) t")
    ),
    Statement(line(" ± ", r"tg ?\d+ +\| +(?P<tokens_per_second>\d{1,6}[.,]\d+) ±")),
)
