"""The machine that a log is from."""

from jetdoctor.logs.cues import Statement, line
from jetdoctor.logs.statements.parts import SIZE, VERSION

STATEMENTS = (
    Statement(
        line(
            ("Booting Linux on physical CPU", "[TegraBoot]", "I> MB1 (version", "NOTICE:  BL31", "Jetson UEFI firmware")
        ),
        {"booting": True},
    ),
    Statement(
        line(
            ", compute capability ",
            rf"Device 0: (?P<gpu_name>[^,]{{1,80}}), compute capability (?P<compute_capability>{VERSION})",
        ),
        {"gpu_found": True},
    ),
    Statement(line("VRAM: ", rf"Device 0: .*, VRAM: (?P<mem_total_mib>{SIZE})")),
    Statement(line("Total VRAM: ", rf"found 1 CUDA devices \(Total VRAM: (?P<mem_total_mib>{SIZE})")),
    Statement(line("using device CUDA0", r"CUDA0 \((?P<gpu_name>[^()]{1,80})\)"), {"gpu_found": True}),
    Statement(
        line(
            " MiB free)",
            rf"CUDA0 *: (?P<gpu_name>[^()]{{1,80}}) \((?P<mem_total_mib>{SIZE}), (?P<free_mib>{SIZE}) free",
        ),
        {"gpu_found": True},
        "alloc_failed",
    ),
    Statement(line("inference compute", r"library=(?:cuda|CUDA)"), {"ollama_library": "cuda"}),
    Statement(line("inference compute", r"library=(?P<ollama_library>\w+)"), until="ollama_library"),
    Statement(line("inference compute", rf"library=(?:cuda|CUDA).* compute=(?P<compute_capability>{VERSION})")),
    Statement(
        line(
            "inference compute",
            r"library=(?:cuda|CUDA).* (?:name|description)="
            r'(?:"(?=[^"])|(?!CUDA\d|"))(?P<gpu_name>(?<=")[^"]{1,80}|[^"\s]{1,80})',
        )
    ),
    Statement(line("inference compute", r"library=(?:cuda|CUDA).* driver=(?P<cuda_driver>[1-9]\d?\.\d)")),
    Statement(line("inference compute", rf'library=(?:cuda|CUDA).* total="(?P<mem_total_mib>{SIZE})"')),
    Statement(line("inference compute", r"(?:libdirs=ollama,|variant=)(?P<ollama_runner>\w+)")),
    Statement(
        line(
            ("loaded CUDA backend from", "/runners/cuda"),
            r"(?:ollama|runners)/(?P<ollama_runner>cuda_\w+)/",
            "libraries|file=",
        )
    ),
    Statement(line("CUDA driver version: ", r"version: (?P<cuda_driver>[1-9]\d?\.\d)")),
    Statement(line("CUDA totalMem", rf"totalMem (?P<mem_total_mib>{SIZE})")),
    Statement(line("Compute Capability", rf"Compute Capability(?: detected:)? (?P<compute_capability>{VERSION})")),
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
    Statement(line("-tegra", r"\b\d\.\d{1,2}\.\d{1,3}(?:-rt\d{0,3})?-tegra\b"), {"tegra_line": True}),
    Statement(line("MB (lfb ", r"RAM \d{1,6}/(?P<logged_ram_mib>\d{4,6}MB)"), {"tegra_line": True}, "logged_ram_mib"),
    Statement(line('msg="system memory"', rf' total="(?P<logged_ram_mib>{SIZE})"')),
    Statement(line("Mem: ", r"^Mem: +(?P<logged_ram_mib>\d{1,3}(?:[.,]\d)?Gi?) ")),
    # `free -m` prints no unit, so the M of "Mem" stands for it. In KiB, no board's RAM has so few digits.
    Statement(line("Mem: ", r"^(?P<logged_ram_mib>Mem: +\d{4,6}) +\d")),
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
