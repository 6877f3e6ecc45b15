"""An allocation that failed, and what it was for."""

from jetdoctor.logs.cues import Statement, line
from jetdoctor.logs.statements.parts import OLLAMA, SIZE

STATEMENTS = (
    Statement(
        line("NvMapMem", r"NvMapMem\w+(?: failed)?:(?: \d+)? error 12\b"), {"nvmap_refused": True}, "nvmap_refused"
    ),
    Statement(
        line(": allocating ", rf"(?:cuda\w*|^\W*): allocating (?P<requested_mib>{SIZE})"),
        {"alloc_failed": "gpu"},
        "requested_mib",
    ),
    Statement(
        line("allocating ", rf"allocating (?P<requested_mib>{SIZE}) on device"),
        {"alloc_failed": "gpu"},
        "requested_mib",
    ),
    Statement(
        line("failed to allocate CUDA", r"CUDA\d+ buffer of size (?P<requested_mib>\d{1,15})"),
        {"alloc_failed": "gpu"},
        "requested_mib",
    ),
    Statement(
        line("Tried to allocate", rf"CUDA out of memory\. Tried to allocate (?P<requested_mib>{SIZE})"),
        {"alloc_failed": "gpu"},
        "requested_mib",
    ),
    Statement(
        line("insufficient memory (attempted", rf"allocate +(?P<requested_mib>{SIZE})"),
        {"alloc_failed": "host"},
        "requested_mib",
    ),
    Statement(
        line(
            "failed to allocate ",
            r"(?:cpu_buffer\w*: failed to allocate|allocate CPU\w*) buffer of size (?P<requested_mib>\d{1,15})",
        ),
        {"alloc_failed": "host"},
        "requested_mib",
    ),
    Statement(
        line(
            "requires more system memory (",
            rf"\((?P<requested_mib>{SIZE})\) than is available \((?P<free_mib>{SIZE})\)",
        ),
        {"alloc_failed": "plan", **OLLAMA},
    ),
    Statement(
        line(
            (
                "requires more system memory than",
                "model request too large for system",
                "memory layout cannot be allocated",
            )
        ),
        {"alloc_failed": "plan", **OLLAMA},
        "alloc_failed",
    ),
    Statement(
        line(
            (
                "cudaMalloc failed",
                "out of memory",
                "unable to allocate CUDA",
                "unable to allocate backend buffer",
                "out-of-memory during startup",
                "cudaErrorMemoryAllocation",
                "CUDA_ERROR_OUT_OF_MEMORY",
            ),
            r"(?i:cuda)|backend buffer|during startup",
            r"pinned memory|CUDA_Host|failed to initialize CUDA",
        ),
        {"alloc_failed": "gpu"},
        "alloc_failed",
    ),
    Statement(
        line("unable to allocate ", r"unable to allocate (?:CUDA\d+|CPU\w*|backend) buffer"),
        {"failed_buffer": "weights"},
        "failed_buffer",
    ),
    Statement(
        line(("buffer for kv cache", "buffer for rs cache", "failed for self-attention cache")),
        {"failed_buffer": "kv"},
        "failed_buffer",
    ),
    Statement(
        line(
            ("ggml_gallocr_reserve_n", "failed to allocate compute", "failed to allocate graph"), "failed to allocate"
        ),
        {"failed_buffer": "compute"},
        "failed_buffer",
    ),
    Statement(line("clip_model_loader::load_tensors"), {"failed_buffer": "projector"}, "failed_buffer"),
)
