"""Lines that carry facts, across the programs' eras. A group's name is the fact's."""

from jetdoctor.logs.cues import Statement, line
from jetdoctor.logs.starts import PROMPT

_SIZE = r"\d{1,12}(?:[.,]\d{1,6})? ?(?:[KMGT]i?B|mb|B)"
_VERSION = r"\d{1,3}\.\d{1,3}"
_BUILD = r"(?P<program_version>[1-9]\d{1,5})"
_LLAMA = {"program": "llama.cpp"}
_OLLAMA = {"program": "ollama"}

_PROGRAM = (
    Statement(
        line(("server config", "loading llama server", "starting runner", "llama server", "| 500 |")),
        _OLLAMA,
        "program",
    ),
    Statement(line(("ollama run ", "ollama serve", "llama runner ", "/ollama/llm/", "inference compute")), _OLLAMA),
    Statement(line(("Installing ollama", "llama-server process", "connect to ollama", "ollama._types")), _OLLAMA),
    Statement(line("Listening on ", r"\(version (?P<program_version>(?!0\.0\.0)\d+\.\d+\.\d+[\w.-]{0,20})\)"), _OLLAMA),
    Statement(line("ollama version is ", r"is (?P<program_version>(?!0\.0\.0)\d+\.\d+\.\d+)"), _OLLAMA),
    Statement(line(("Listening on ", "server is listening", "listening on http")), {"listening": True}),
    Statement(
        line(("llama_cpp/", "llama-cpp-python", "llama_cpp_python"), unless="_binaries"),
        {"program": "llama-cpp-python"},
    ),
    Statement(line(("whisper_init", "whisper_model_load")), {"program": "whisper.cpp"}),
    Statement(
        line(("llama_model_load", "llama_init_from", "llama_bench", "ggml_cuda_init", "ggml_init_cublas")),
        _LLAMA,
        "program",
    ),
    Statement(
        line(("ggml-cuda.cu:", "ggml_backend_", "llama_context:", "load_tensors:", "gguf_init_from")), _LLAMA, "program"
    ),
    Statement(
        line(
            ("build: ", "build = ", "build ", "version: "),
            rf"(?:^|[ (])(?:build(?::| =|)|^version:) {_BUILD}(?: \(\w{{7,12}}\)|, commit)",
            "ollama",
        ),
        _LLAMA,
        "ollama_library",
    ),
    Statement(line("build: ", rf"^build: \w{{7,12}} \({_BUILD}\)"), _LLAMA),
    Statement(line("build      : b", rf": b{_BUILD}-"), _LLAMA),
    Statement(
        line(
            ("llama-", "./main", "./server"),
            PROMPT + r"(?P<command>(?:\w+=\S* ){0,4}(?P<binary>\S*(?:llama-[a-z-]+|/main|/server)) .*)",
        ),
        _LLAMA,
    ),
    Statement(line("loaded CUDA backend from", r"from (?P<binary>/\S+\.so)")),
    Statement(line(("load_mode = ", "--load-mode")), {"has_load_mode": True}),
    Statement(line("prompt cache is enabled", rf"limit: (?P<prompt_cache_mib>{_SIZE})")),
    Statement(
        line(("llm/llama.cpp/", "/tmp/ollama"), r"ollama/llm/llama\.cpp/|/tmp/ollama\d+/"),
        {"ollama_old_layout": True, **_OLLAMA},
    ),
    Statement(line("/go/src/github.com/", r"/go/src/github\.com/\w+/ollama"), {"ollama_official_build": True}),
    Statement(
        line(("/usr/lib/ollama", "/root/.ollama"), r"Listening|/usr/lib/ollama/cuda_"),
        {"logged_container": "docker"},
        "logged_container",
    ),
    Statement(
        line(("docker run", "docker: ", "Error response from daemon")),
        {"logged_container": "docker"},
        "logged_container",
    ),
    Statement(line(("kubectl ", "kubelet", "CrashLoopBackOff")), {"logged_container": "kubernetes"}),
)

_MACHINE = (
    Statement(
        line(
            ("Booting Linux on physical CPU", "[TegraBoot]", "I> MB1 (version", "NOTICE:  BL31", "Jetson UEFI firmware")
        ),
        {"booting": True},
    ),
    Statement(
        line(
            ", compute capability ",
            rf"Device 0: (?P<gpu_name>[^,]{{1,80}}), compute capability (?P<compute_capability>{_VERSION})",
        ),
        {"gpu_found": True},
    ),
    Statement(line("VRAM: ", rf"Device 0: .*, VRAM: (?P<mem_total_mib>{_SIZE})")),
    Statement(line("Total VRAM: ", rf"found 1 CUDA devices \(Total VRAM: (?P<mem_total_mib>{_SIZE})")),
    Statement(line("using device CUDA0", r"CUDA0 \((?P<gpu_name>[^()]{1,80})\)"), {"gpu_found": True}),
    Statement(
        line(
            " MiB free)",
            rf"CUDA0 *: (?P<gpu_name>[^()]{{1,80}}) \((?P<mem_total_mib>{_SIZE}), (?P<free_mib>{_SIZE}) free",
        ),
        {"gpu_found": True},
        "alloc_failed",
    ),
    Statement(line("inference compute", r"library=(?:cuda|CUDA)"), {"ollama_library": "cuda"}),
    Statement(line("inference compute", r"library=(?P<ollama_library>\w+)"), until="ollama_library"),
    Statement(line("inference compute", rf"library=(?:cuda|CUDA).* compute=(?P<compute_capability>{_VERSION})")),
    Statement(
        line(
            "inference compute",
            r"library=(?:cuda|CUDA).* (?:name|description)="
            r'(?:"(?=[^"])|(?!CUDA\d|"))(?P<gpu_name>(?<=")[^"]{1,80}|[^"\s]{1,80})',
        )
    ),
    Statement(line("inference compute", r"library=(?:cuda|CUDA).* driver=(?P<cuda_driver>[1-9]\d?\.\d)")),
    Statement(line("inference compute", rf'library=(?:cuda|CUDA).* total="(?P<mem_total_mib>{_SIZE})"')),
    Statement(line("inference compute", r"(?:libdirs=ollama,|variant=)(?P<ollama_runner>\w+)")),
    Statement(
        line(
            ("loaded CUDA backend from", "/runners/cuda"),
            r"(?:ollama|runners)/(?P<ollama_runner>cuda_\w+)/",
            "libraries|file=",
        )
    ),
    Statement(line("CUDA driver version: ", r"version: (?P<cuda_driver>[1-9]\d?\.\d)")),
    Statement(line("CUDA totalMem", rf"totalMem (?P<mem_total_mib>{_SIZE})")),
    Statement(line("Compute Capability", rf"Compute Capability(?: detected:)? (?P<compute_capability>{_VERSION})")),
    Statement(line("skipping CUDA device", r'device="?(?P<gpu_name>[\w ]{1,40}?)"? cc=')),
    Statement(line("(release), REVISION", r"(?P<l4t>R\d\d \(release\), REVISION: \d{1,2}\.\d{1,2})")),
    Statement(line(("L4T_VERSION=", "L4T "), r"L4T(?:_VERSION=|:? +R?)(?P<l4t>[3-9]\d\.\d{1,2}\.\d{1,2})")),
    Statement(
        line(
            "nvidia-l4t-",
            r"nvidia-l4t-(?:core|kernel|cuda|initrd|bootloader)\b.{0,80}?[ (-](?P<l4t>\d\d\.\d{1,2}\.\d{1,2})-\d{14}",
        ),
        until="l4t",
    ),
    Statement(
        line(
            ("-r3", ":r3"),
            r"(?:dustynv|nvcr\.io/nvidia)/[\w.-]+:(?:[\w.-]*-)?r(?P<image_l4t>3\d\.\d{1,2}(?:\.\d{1,2})?)",
        )
    ),
    Statement(
        line(
            (
                "NvMapMem",
                "NvRmMem",
                "NvRmGpu",
                "nvgpu: ",
                "soctherm",
                "aarch64-linux-gnu/tegra/lib",
                "NV Power Mode",
                "JetPack",
            ),
            unless="glob",
        ),
        {"tegra_line": True},
    ),
    Statement(
        line(
            (
                "for x86_64",
                "for Linux x86_64",
                "PROCESSOR: x86_64",
                "AVX = 1",
                "AVX=1",
                "SSE3 = 1",
                "SSE3=1",
                "MSVC",
                ".dll",
                ".exe",
            )
        ),
        {"x86": True},
    ),
    Statement(line(("C:\\", "D:\\", "c:\\", "d:\\")), {"x86": True}),
    Statement(line("x86_64-linux-gnu/", r"libthread_db|from /|/libcuda\.so\.\d", "glob"), {"x86": True}),
)

_BACKENDS = (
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
    Statement(line("dev = CUDA"), {"kv_on_gpu": True}),
    Statement(line("dev = CPU"), {"kv_on_cpu": True}),
    Statement(line(" ± ", r"\| +[\d.,]+ [MB] \| (?P<bench_backend>[\w,]+) +\|")),
    Statement(line(("% CPU", "% GPU"), r"[GM]B +(?P<processor>\d{1,3}%(?:/\d{1,3}%)? (?:CPU/GPU|CPU|GPU))"), _OLLAMA),
)

_LOAD = (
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
    Statement(line((": file size ", ": model size "), rf"(?:info|meta): \w+ size += (?P<model_size_mib>{_SIZE})")),
    Statement(
        line((": n_ctx ", "KvSize:", "--ctx-size "), r"(?:: n_ctx += |KvSize:|--ctx-size )(?P<n_ctx>[1-9]\d{0,8})"),
        until="alloc_failed",
    ),
    Statement(
        line(
            ("CUDA0 model buffer", "CUDA0 buffer size", "CUDA0 total size", "tensors: VRAM used"),
            rf"(?:size =|used:) +(?P<weights_gpu_mib>{_SIZE})",
        )
    ),
    Statement(
        line(" buffer size", rf"tensors: +(?:CPU\w*|CUDA_Host)(?: model)? buffer size = +(?P<weights_cpu_mib>{_SIZE})")
    ),
    Statement(line('msg="model weights"', rf'=CUDA0 size="(?P<weights_gpu_mib>{_SIZE})')),
    Statement(line('msg="model weights"', rf'=CPU size="(?P<weights_cpu_mib>{_SIZE})')),
    Statement(line("CUDA0 KV buffer", rf"size = +(?P<kv_gpu_mib>{_SIZE})"), until="kv_gpu_mib"),
    Statement(line("using device CUDA0", rf"- (?P<free_mib>{_SIZE}) free"), until="alloc_failed"),
    Statement(line("CUDA freeMem", rf"freeMem (?P<free_mib>{_SIZE})"), until="alloc_failed"),
    Statement(
        line(("inference compute", 'msg="gpu memory"'), rf'library=(?:cuda|CUDA).* available="(?P<free_mib>{_SIZE})"'),
        until="alloc_failed",
    ),
    Statement(
        line("memory.available=", rf'memory\.available="\[?(?P<free_mib>{_SIZE})', "library=cpu"), until="alloc_failed"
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

_ALLOCATION = (
    Statement(
        line("NvMapMem", r"NvMapMem\w+(?: failed)?:(?: \d+)? error 12\b"), {"nvmap_refused": True}, "nvmap_refused"
    ),
    Statement(
        line(": allocating ", rf"(?:cuda\w*|^\W*): allocating (?P<requested_mib>{_SIZE})"),
        {"alloc_failed": "gpu"},
        "requested_mib",
    ),
    Statement(
        line("allocating ", rf"allocating (?P<requested_mib>{_SIZE}) on device"),
        {"alloc_failed": "gpu"},
        "requested_mib",
    ),
    Statement(
        line("failed to allocate CUDA", r"CUDA\d+ buffer of size (?P<requested_mib>\d{1,15})"),
        {"alloc_failed": "gpu"},
        "requested_mib",
    ),
    Statement(
        line("Tried to allocate", rf"CUDA out of memory\. Tried to allocate (?P<requested_mib>{_SIZE})"),
        {"alloc_failed": "gpu"},
        "requested_mib",
    ),
    Statement(
        line("insufficient memory (attempted", rf"allocate +(?P<requested_mib>{_SIZE})"),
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
            rf"\((?P<requested_mib>{_SIZE})\) than is available \((?P<free_mib>{_SIZE})\)",
        ),
        {"alloc_failed": "plan", **_OLLAMA},
    ),
    Statement(
        line(("requires more system memory than", "model request too large for system")),
        {"alloc_failed": "plan", **_OLLAMA},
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

_BUILDING = (
    Statement(
        line(("compiler identification is", "CMake Error", "Building CUDA object", "Building CXX object")),
        {"build_tool": "cmake"},
        "build_tool",
    ),
    Statement(
        line(("compiler identification is", "CMake Error", "] Building ", "I llama.cpp build info", "nvcc ")),
        {"program": "build"},
        "program",
    ),
    Statement(line(("I llama.cpp build info", "I NVCCFLAGS", "CUDA_DOCKER_ARCH=")), {"build_tool": "make"}),
    Statement(line(("Building wheel for llama", "scikit-build-core")), {"build_tool": "pip"}),
    Statement(line("CXX compiler identification is GNU", r"GNU (?P<build_gcc>\d{1,2}\.\d{1,2})")),
    Statement(
        line(
            ("identification is NVIDIA", "Found CUDAToolkit", "compilation tools, release"),
            r'(?:NVIDIA |version "|release )(?P<build_cuda>\d\d\.\d)',
        )
    ),
    Statement(
        line("/usr/local/cuda-", r"/usr/local/cuda-(?P<build_cuda>\d\d\.\d)/(?:bin|include|targets)"),
        until="build_cuda",
    ),
    Statement(
        line(("-arch=", "CUDA_DOCKER_ARCH="), r"(?:-arch|CUDA_DOCKER_ARCH)=(?:sm|compute)_(?P<built_for>\d{2,3})")
    ),
    Statement(
        line(
            ("CUDA architectures: ", "CMAKE_CUDA_ARCHITECTURES="),
            r"""(?:architectures: |ARCHITECTURES=["']?)(?P<built_for>\d{2,3}[\w;-]{0,200})""",
        )
    ),
    Statement(line("arch=compute_", r"(?P<built_for>arch=compute_\d{2,3}.*)")),
    Statement(line(("ggml_init_cublas", "LLAMA_CUBLAS=", "GGML_USE_CUBLAS")), {"build_switch": "LLAMA_CUBLAS"}),
    Statement(
        line("ggml-cuda.cu:", r"(?<!src/)(?<!ggml-cuda/)ggml-cuda\.cu:(?:[5-9]\d{3}|1\d{4})\b"),
        {"build_switch": "LLAMA_CUBLAS"},
    ),
    Statement(line("LLAMA_CUDA="), {"build_switch": "LLAMA_CUDA"}),
    Statement(line(("GGML_CUDA=", "ggml/src/ggml-cuda")), {"build_switch": "GGML_CUDA"}),
    Statement(line(("Errors were encountered while processing", "dpkg: error")), {"dpkg_failed": True}),
)

STATEMENTS = _PROGRAM + _MACHINE + _BACKENDS + _LOAD + _ALLOCATION + _BUILDING

# What a run that goes on to work has got past.
ALARMS = ("nvmap_refused", "alloc_failed", "requested_mib", "failed_buffer", "cuda_error", "cuda_call")
