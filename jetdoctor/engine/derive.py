"""Facts that follow from others, so that no rule has to work them out."""

from __future__ import annotations

from jetdoctor.model import Facts, FactSheet, number, text, texts, version_key
from jetdoctor.model.boards import (
    JETPACK_OF_CUDA_MAJOR,
    JETPACK_OF_L4T_MAJOR,
    JETPACKS,
    NVMAP_FAULTY_RELEASES,
    SOCS,
)

_MIB_PER_COMPILER = 2560
_MIB_FOR_THE_SYSTEM = 1536
_SAFE_JOBS = 2
# The first builds with LLAMA_CUDA and with GGML_CUDA as the switch.
_SWITCHES = ((3242, "GGML_CUDA"), (2528, "LLAMA_CUDA"), (0, "LLAMA_CUBLAS"))
# Shallow clones and packagers count from 1, so a small number says nothing about age.
_FIRST_TRUSTED_BUILD = 1000


def derive(stated: Facts) -> FactSheet:
    facts = FactSheet(stated)
    for step in (_gpu, _release, _program, _build, _gpu_use):
        step(facts)
    return facts


def _gpu(facts: FactSheet) -> None:
    name, capability = text(facts, "gpu_name"), text(facts, "compute_capability")
    for soc in SOCS:
        named = name is not None and name.replace("NVIDIA ", "").startswith(soc.gpu_name.replace("NVIDIA ", ""))
        if named or capability == soc.compute_capability:  # no desktop GPU shares a Jetson's capability
            facts.infer("jetson", True, "gpu_name")
            facts.infer("soc", soc.name, "gpu_name")
            facts.infer("compute_capability", soc.compute_capability, "gpu_name")
    if "tegra_line" in facts or "l4t" in facts:
        facts.infer("jetson", True)
    if name or capability or "x86" in facts:
        facts.infer("jetson", False, "gpu_name", "x86")
    if number(facts, "jetson"):  # elsewhere the GPU has a memory of its own
        facts.infer("mem_total_mib", number(facts, "logged_ram_mib"), "logged_ram_mib")
    if "compute_capability" in facts:
        facts.infer("sm", str(facts["compute_capability"].value).replace(".", ""), "compute_capability")


def _release(facts: FactSheet) -> None:
    if not number(facts, "jetson"):
        return
    l4t, driver = version_key(text(facts, "l4t") or ""), version_key(text(facts, "cuda_driver") or "")
    if l4t:
        facts.infer("l4t_major", l4t[0], "l4t")
        facts.infer("jetpack", JETPACKS.get(text(facts, "l4t") or ""), "l4t")
        facts.infer("jetpack_major", JETPACK_OF_L4T_MAJOR.get(l4t[0]), "l4t")
        # NvMap is kernel code, so after a partial upgrade the kernel package decides.
        differs = "l4t_kernel" in facts and text(facts, "l4t_kernel") != text(facts, "l4t")
        decider = "l4t_kernel" if differs else "l4t"
        facts.infer("nvmap_faulty", text(facts, decider) in NVMAP_FAULTY_RELEASES, decider)
        image = version_key(text(facts, "image_l4t") or "")
        if image:  # 36.4 moved from CUDA 12.2 to 12.6, so a newer image needs it
            newer_cuda = image[:2] >= (36, 4) and l4t[:2] < (36, 4)
            same_jetpack = JETPACK_OF_L4T_MAJOR.get(image[0]) == JETPACK_OF_L4T_MAJOR.get(l4t[0])
            facts.infer("image_matches_l4t", same_jetpack and not newer_cuda, "l4t", "image_l4t")
    if text(facts, "soc") in ("tegra210", "tegra186"):
        facts.infer("jetpack_major", 4, "soc")
    if driver:
        facts.infer("jetpack_major", JETPACK_OF_CUDA_MAJOR.get(driver[0]), "cuda_driver")
    if text(facts, "soc") == "tegra264":
        facts.infer("jetpack_major", 7, "soc")


def _program(facts: FactSheet) -> None:
    program, version = text(facts, "program"), text(facts, "program_version") or ""
    if program == "ollama" and "." in version:
        facts.infer("ollama", version, "program_version")
    elif version.isdecimal() and int(version) >= _FIRST_TRUSTED_BUILD:
        facts.infer("llama_build", int(version), "program_version")
        facts.infer("build_switch", next(switch for first, switch in _SWITCHES if int(version) >= first))
    if program in ("ollama", None):
        facts.infer("ollama", text(facts, "ollama_version"), "ollama_version")
    container = text(facts, "container") or text(facts, "logged_container")
    if container:
        facts.infer("install", "kubernetes" if container == "kubernetes" else "docker")
    elif "in_container" in facts:
        facts.infer("install", "native")


def _build(facts: FactSheet) -> None:
    total_mib, jobs = number(facts, "mem_total_mib"), _SAFE_JOBS
    if total_mib and number(facts, "jetson"):
        jobs = int((total_mib - _MIB_FOR_THE_SYSTEM) // _MIB_PER_COMPILER)
    elif text(facts, "soc") == "tegra210":
        jobs = 1
    facts.infer("build_jobs", max(1, min(jobs, int(number(facts, "cpu_cores") or 8))))
    if "built_for" in facts and "sm" in facts:
        facts.infer("built_for_this_gpu", f"sm_{text(facts, 'sm')}" in texts(facts, "built_for"), "built_for")


def _gpu_use(facts: FactSheet) -> None:
    """Strongest evidence first. Silence decides nothing: new builds hide these lines."""
    processor, backend = text(facts, "processor"), text(facts, "bench_backend")
    library, layers = text(facts, "ollama_library"), number(facts, "gpu_layers")
    verdicts = (
        ("weights_gpu_mib", True if number(facts, "weights_gpu_mib") else None),
        ("kv_on_gpu", True if "kv_on_gpu" in facts else None),
        ("other_gpu", True if "other_gpu" in facts else None),
        ("cuda_init_error", False if "cuda_init_error" in facts else None),
        ("cuda_backend", False if number(facts, "cuda_backend") == 0 else None),
        ("gpu_layers", None if layers is None else layers > 0),
        ("processor", None if processor is None else "GPU" in processor),
        ("bench_backend", None if backend is None else not {"CPU", "BLAS", "RPC"}.issuperset(backend.split(","))),
        ("kv_on_cpu", False if "kv_on_cpu" in facts else None),
        ("ollama_library", None if library is None else library != "cpu"),
    )
    for ground, verdict in verdicts:
        facts.infer("uses_gpu", verdict, ground)
