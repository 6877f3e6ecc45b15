"""Lines that show a run failing or working, whatever the cause."""

from jetdoctor.logs.cues import Outcome, line

# A line's start, allowing for a spinner, a bracketed tag or a quoted message.
_START = r'(?:^(?:[|/\\ \x08\u2800-\u28ff-]{0,200}|\[[^\]]{1,40}\] )|msg=")'
_NOT_AN_ERROR = r"level=(?:INFO|DEBUG|WARN|TRACE)|\d [DIW] |(?i:\bwarning\b)"
_CANCELLED = r"context canceled|client connection closed"

OUTCOMES = (
    Outcome(line(("CUDA error", "cuBLAS error"), r"error(?::| \d|$)", r"level=(?:DEBUG|TRACE)|\d [DW] "), "fatal"),
    Outcome(
        line(("GGML_ASSERT", "GGML_ABORT"), r"GGML_ASSERT(?::|\(.*\) failed)|GGML_ABORT:", r"^\d+ \||note:"), "fatal"
    ),
    Outcome(line("Assertion ", r"Assertion .{1,400} failed"), "fatal"),
    Outcome(
        line(
            (
                "failed to load model",
                "Failed to load model",
                "unable to load model",
                "rror loading model",
                "failed to create context",
                "failed to create_context",
                "failed to initialize the context",
                "Failed to create llama_context",
                "failed to initialize whisper context",
                "exiting due to",
            ),
            unless="fit params|normal during memory fitting",
        ),
        "fatal",
    ),
    Outcome(
        line(
            (
                "process has terminated",
                "process no longer running",
                "error loading llama server",
                "llama runner terminated",
                "runner has unexpectedly stopped",
                "timed out waiting for llama",
                'msg="Load failed"',
                "do load request:",
            ),
            unless=_CANCELLED + "|level=DEBUG.*signal: killed",  # that is how ollama unloads a model
        ),
        "fatal",
    ),
    Outcome(
        line(
            (
                "Segmentation fault",
                "segmentation fault",
                "Bus error",
                "Illegal instruction",
                "Floating point exception",
                "core dumped",
                "terminate called",
                "stack smashing detected",
                "double free or corruption",
                "Traceback (most recent call last)",
                "SIGSEGV",
                "SIGABRT",
                "SIGILL",
                "SIGBUS",
                "Fatal Python error",
            ),
            # A model may write about a crash, in a sentence that goes on.
            unless=r"^--|Looking for|(?:fault|dumped\)|instruction)[ ,.]{1,2}[a-z]+ [a-z]+ ",
        ),
        "fatal",
    ),
    Outcome(line(("Killed", "Aborted"), r"(?:^|\d |\.{3})(?:Killed|Aborted)(?:$|  )"), "fatal"),
    Outcome(line(("panic: ", "panicked at"), r"^panic: |panic serving|' panicked at"), "fatal"),
    Outcome(
        line(("Kernel panic", "Internal error: Oops", "Unable to handle kernel", "BUG: soft lockup")), "fatal", True
    ),
    Outcome(line(("segfault at", "unhandled level ", "unhandled input address")), "trouble", True),
    Outcome(line(("EXT4-fs error", "Remounting filesystem read-only")), "trouble", True),
    Outcome(line("I/O error, dev ", r"dev (?:nvme\w+|mmcblk\d|sd[a-z]),"), "trouble", True),
    Outcome(
        line(
            (
                "CMake Error",
                "fatal error",
                "nvcc fatal",
                "nvcc error",
                "ninja: build stopped",
                "Failed building wheel",
                "CMake build failed",
                "CMake configuration failed",
                "Configuring incomplete",
                "undefined reference to",
                "returned a non-zero code",
                "did not complete successfully",
            )
        ),
        "fatal",
    ),
    Outcome(line(": *** ", r"(?:make(?:\[\d+\])?|Makefile:\d+): \*\*\* ", r"\(ignored\)"), "fatal"),
    Outcome(
        line(": error", r"(?:\d\)?|\bcc1\w*|\bcollect2|\bmain|\bllama\w+|\bdpkg|\bg?cc|\+\+): error\b", _NOT_AN_ERROR),
        "fatal",
    ),
    Outcome(
        line(("Error: ", "error: ", "error while "), _START + r"(?:Error:|error:|error while) ", _CANCELLED), "fatal"
    ),
    Outcome(line(("Error: ", "Exception: "), _START + r"(?:\w+\.){0,6}[A-Z]\w{1,60}(?:Error|Exception): "), "fatal"),
    Outcome(
        line(
            (
                "error while loading shared libraries",
                "symbol lookup error",
                "Error response from daemon",
                "OCI runtime create failed",
            )
        ),
        "fatal",
    ),
    Outcome(
        line(
            ("sh: ", "exec "),
            r"^(?:\S{0,20}/|-)?(?:ba|z|da)?sh: .*(?:not found|denied|No such file|cannot execute)|^exec \S+: ",
        ),
        "fatal",
    ),
    Outcome(line(": Syntax error: "), "fatal"),
    Outcome(
        line(
            (".c:", ".cpp:", ".cu:", ".cuh:"), r"^\S{0,300}(?:ggml|llama)[\w/-]{0,80}\.c\w{0,2}:\d+: (?!warning|note)"
        ),
        "trouble",
    ),
    Outcome(line("E: ", r"^E: \w"), "fatal"),
    Outcome(
        line(
            (
                "Failed with result",
                "Active: failed",
                "Main process exited, code=",
                "(auto-restart) (Result: ",
                "CrashLoopBackOff",
                "OOMKilled",
            ),
            unless=r'status=(?:0|15|143)/|OOMKilled"?[:=] ?false',
        ),
        "fatal",
    ),
    Outcome(
        line(("Evicted", "ErrImagePull", "ImagePullBackOff", "ContainerError", "Back-off restarting failed")), "fatal"
    ),
    Outcome(
        line(
            ("docker: ", "Docker daemon", "curl: (", "fatal: ", "Error from server"),
            r"^(?:docker: [A-Za-z]+ [a-z]+ |curl: \(\d|fatal: |Error from server)|connect to the Docker daemon",
            "not a git repository|No names found",  # a build from an archive prints these, and goes on
        ),
        "trouble",
    ),
    Outcome(
        line(
            ("Permission denied", "Read-only file system", "Input/output error", "Cannot allocate memory"),
            r"^[\w./-]{1,80}: .*(?:denied|file system|error|memory)$",
            r"^(?:ls|cat|grep|find|du|stat):|(?i:warning)",
        ),
        "trouble",
    ),
    Outcome(
        line(
            ("exited with", "xit code", "exit status"),
            r"(?i:exit(?:ed with)? (?:code|status)):? +-?[1-9]",
            _NOT_AN_ERROR + r"|\b1(?:30|43)\b",
        ),
        "fatal",
    ),
    Outcome(
        line(
            ("level=ERROR", "level=error", "level=fatal", '"level":"ERR', "[error]"),
            unless=_CANCELLED + "|cancel|couldn't remove blob",
        ),
        "trouble",
    ),
    Outcome(line(("ERROR", "FATAL"), r"(?:^|\d |\[|- )(?:ERROR|FATAL)(?:[: \]]|$)", r"dependency resolver"), "trouble"),
    Outcome(
        line(" E ", r"\d\.\d\d\.\d{3}\.\d{3} E \S", "fit params|memory fitting|failed to initialize CUDA"), "trouble"
    ),
    Outcome(line(("| 500 |", "| 502 |", "500 Internal Server Error", "status code: 500")), "trouble"),
    Outcome(
        line(("] Failed to", "] failed to", "] error "), r"^[EF]\d{4} [\d:.]{8,20} +\d+ \S+\.go:\d+\] "), "trouble"
    ),
    Outcome(line('{"error"', r'^\{"error": ?["{]'), "trouble"),
    Outcome(
        line(
            ": failed to ",
            r"\b(?:llama|ggml|gguf|whisper|clip|mtmd|main|decode)\w* ?: failed to ",
            _NOT_AN_ERROR + "|initialize CUDA|fit params|memory fitting|load_backend|backend_load|pinned",
        ),
        "trouble",
    ),
    Outcome(line(("runner started in", "llama-server started in", "interactive mode on", "sampler seed:")), "ready"),
    Outcome(
        line(("model loaded", "listening on http"), r"(?:main|srv|server)\b.{0,40}(?:model loaded|listening on http)"),
        "ready",
    ),
    Outcome(
        line(
            (
                " eval time =",
                "Final estimate:",
                "seconds per pass",
                "eval rate:",
                " t/s ]",
                "_print_timings:    total time",
            )
        ),
        "answered",
    ),
    Outcome(line(" ± ", r"\| +[\d.,]+ ± [\d.,]+ \|"), "answered"),
    Outcome(line(("Successfully installed", "Successfully tagged")), "answered"),
    Outcome(line("Build files have been written"), "configured"),
    Outcome(line("[100%] Built target"), "served"),
    Outcome(line("request: POST", r" 200$"), "served"),
)
