"""Which program wrote the log, and how it was started."""

from jetdoctor.logs.cues import Statement, line
from jetdoctor.logs.starts import PROMPT
from jetdoctor.logs.statements.parts import BUILD, LLAMA, OLLAMA, SIZE

STATEMENTS = (
    Statement(
        line(
            ("server config", "loading llama server", "starting runner", "llama server", "| 500 |", "layers.requested=")
        ),
        OLLAMA,
        "program",
    ),
    Statement(line(("ollama run ", "ollama serve", "llama runner ", "/ollama/llm/", "inference compute")), OLLAMA),
    Statement(line(("Installing ollama", "llama-server process", "connect to ollama", "ollama._types")), OLLAMA),
    Statement(line("Listening on ", r"\(version (?P<program_version>(?!0\.0\.0)\d+\.\d+\.\d+[\w.-]{0,20})\)"), OLLAMA),
    Statement(line("ollama version is ", r"is (?P<program_version>(?!0\.0\.0)\d+\.\d+\.\d+)"), OLLAMA),
    Statement(line(("Listening on ", "server is listening", "listening on http")), {"listening": True}),
    Statement(
        line(("llama_cpp/", "llama-cpp-python", "llama_cpp_python"), unless="_binaries"),
        {"program": "llama-cpp-python"},
    ),
    Statement(line(("whisper_init", "whisper_model_load")), {"program": "whisper.cpp"}),
    Statement(
        line(("llama_model_load", "llama_init_from", "llama_bench", "ggml_cuda_init", "ggml_init_cublas")),
        LLAMA,
        "program",
    ),
    Statement(
        line(("ggml-cuda.cu:", "ggml_backend_", "llama_context:", "load_tensors:", "gguf_init_from")), LLAMA, "program"
    ),
    Statement(
        line(
            ("build: ", "build = ", "build ", "version: "),
            rf"(?:^|[ (])(?:build(?::| =|)|^version:) {BUILD}(?: \(\w{{7,12}}\)|, commit)",
            "ollama",
        ),
        LLAMA,
        "ollama_library",
    ),
    Statement(line("build: ", rf"^build: \w{{7,12}} \({BUILD}\)"), LLAMA),
    Statement(line("build      : b", rf": b{BUILD}-"), LLAMA),
    Statement(
        line(
            ("llama-", "./main", "./server"),
            PROMPT + r"(?P<command>(?:\w+=\S* ){0,4}(?P<binary>\S*(?:llama-[a-z-]+|/main|/server)) .*)",
        ),
        LLAMA,
    ),
    Statement(line("loaded CUDA backend from", r"from (?P<binary>/\S+\.so)")),
    Statement(line(("load_mode = ", "--load-mode")), {"has_load_mode": True}),
    Statement(line("prompt cache is enabled", rf"limit: (?P<prompt_cache_mib>{SIZE})")),
    Statement(
        line(("llm/llama.cpp/", "/tmp/ollama"), r"ollama/llm/llama\.cpp/|/tmp/ollama\d+/"),
        {"ollama_old_layout": True, **OLLAMA},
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
