"""Whether the GPU did the work."""

from jetdoctor.logs.cues import Statement, line
from jetdoctor.logs.statements.parts import OLLAMA

STATEMENTS = (
    Statement(line(("system_info", "msg=system"), r"CPU(?: : |\.0\.)", r"CUDA(?: :|\.0\.)"), {"cuda_backend": False}),
    Statement(line("BLAS = 0", r"NEON = \d"), {"cuda_backend": False}),
    Statement(
        line(("CUDA : ", "CUDA.0.", "loaded CUDA backend", "ggml_cuda_init", "ggml_init_cublas")),
        {"cuda_backend": True},
    ),
    Statement(line("load_backend: loaded"), {"dynamic_backends": True}),
    Statement(
        line(
            (
                "ggml_vulkan: ",
                "ggml_metal",
                "ROCm devices",
                "ROCm0",
                "Vulkan0",
                "SYCL0",
                "Metal : ",
                "MTL : ",
                "ggml_opencl",
            ),
            unless="No devices",
        ),
        {"other_gpu": True},
    ),
    Statement(line("ARCHS", r"ARCHS ?= ?(?P<built_for>\d{3,4}(?:,\d{3,4}){0,30})")),
    Statement(line("failed to initialize CUDA", r"CUDA: (?P<cuda_init_error>.{1,120})")),
    Statement(line("CUDA error", r"CUDA error(?: \d+ at \S+)?: (?P<cuda_error>[^\"]{1,120})"), until="cuda_error"),
    Statement(
        line(
            ("cuMem", "cublas", "cuDevice", "cudaMalloc"),
            r"(?:^|\s)(?P<cuda_call>(?:cuMem|cublas|cuDevice|cudaMalloc)[A-Za-z_2]*)\(",
            r"^#\d",
        ),
        until="cuda_call",
    ),
    Statement(line("in function cublas_handle"), {"cuda_call": "cublasCreate_v2"}),
    Statement(line(" layers to GPU", r"offloaded (?P<gpu_layers>\d{1,4})/(?P<total_layers>\d{1,4}) layers")),
    # ollama's plan, which the line above corrects.
    Statement(
        line("layers.requested=-1", r"layers\.model=(?P<total_layers>\d{1,4}) layers\.offload=(?P<gpu_layers>\d{1,4})")
    ),
    Statement(line(("dev = CUDA", "assigned to device CUDA", "CUDA0 KV buffer")), {"kv_on_gpu": True}),
    Statement(line(("dev = CPU", " CPU KV buffer")), {"kv_on_cpu": True}),
    Statement(line(" ± ", r"\| +[\d.,]+ [MB] \| (?P<bench_backend>[\w,]+) +\|")),
    Statement(line(("% CPU", "% GPU"), r"[GM]B +(?P<processor>\d{1,3}%(?:/\d{1,3}%)? (?:CPU/GPU|CPU|GPU))"), OLLAMA),
    Statement(line('"size_vram":', r'"size_vram": ?0\b'), {"processor": "100% CPU", **OLLAMA}),
)
