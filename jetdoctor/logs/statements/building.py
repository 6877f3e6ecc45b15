"""A build's tools and options, and the package manager's state."""

from jetdoctor.logs.cues import Statement, line

STATEMENTS = (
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
    Statement(
        line("nvidia-l4t-kernel ", r"^[ih]i +nvidia-l4t-kernel +\S{1,30}-(?P<l4t_kernel>\d\d\.\d{1,2}\.\d{1,2})-\d"),
        {"packages_listed": True},
    ),
    Statement(
        line(("cuBLAS not found", "CUDA not found"), r"^(?:-- )?(?:cuBLAS|CUDA) not found"), {"cuda_left_out": True}
    ),
    Statement(line(("Errors were encountered while processing", "dpkg: error")), {"dpkg_failed": True}),
)
