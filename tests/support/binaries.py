"""Real ELF files from gcc, with GPU code of the test's choosing."""

import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from tests.support.command import FIXTURES

SAMPLES = FIXTURES / "cuda"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
# conda-forge's CUDA build of llama.cpp and cuobjdump, as scripts/install-cuda-llama installs them.
CUDA_LLAMA = Path(os.environ.get("JETDOCTOR_TEST_CUDA", "/nonexistent"))
CUOBJDUMP = shutil.which("cuobjdump", path=f"{CUDA_LLAMA / 'bin'}:{os.environ['PATH']}")
NVCC = shutil.which("nvcc")

needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
needs_nvcc = pytest.mark.skipif(not NVCC, reason="needs nvcc")
needs_cuobjdump = pytest.mark.skipif(not CUOBJDUMP, reason="needs cuobjdump; see scripts/install-cuda-llama")
needs_cuda_llama = pytest.mark.skipif(not CUDA_LLAMA.is_dir(), reason="run scripts/install-cuda-llama first")


def container(*names, isa=(8, 5), version=1):
    """Return one unit's fat binary with images such as "sm_87" and "compute_90a"."""
    entries = b""
    for name in names:
        kind, _, target = name.partition("_")
        flags = 0x11 | {"a": 0x100000, "f": 0x200000}.get(target[-1], 0)
        payload = b".text.kernel".ljust(16, b"\0")
        fields = ({"sm": 2, "compute": 1}[kind], 0x0101, 64, len(payload), isa[1], isa[0], int(target.rstrip("af")))
        entries += struct.pack("<HHIQ8xHHI8xQ16x", *fields, flags) + payload
    return struct.pack("<IHHQ", 0xBA55ED50, version, 16, len(entries)) + entries


def build(path, *flags, code=b"", needs=(), source="", arm=False, soname=None):
    """Build a library (by its name) or a program. `needs` are paths of libraries, and `code` is its fat binary."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_library = ".so" in path.name
    text = source or ("int nothing;" if is_library else "int main(void) { return 0; }")
    if code:
        text += (
            f'\n__attribute__((section(".nv_fatbin"), used)) static const char code[] = {{{str(list(code))[1:-1]}}};'
        )
    kind = ["-shared", "-fPIC", f"-Wl,-soname,{soname or path.name}"] if is_library else []
    linked = ["-Wl,--no-as-needed,--allow-shlib-undefined", *map(str, needs)]
    argv = ["gcc", "-w", *kind, "-o", str(path), "-xc", "-", "-xnone", *linked, *flags]
    subprocess.run(argv, input=text.encode(), check=True, capture_output=True)
    return for_arm(path) if arm else path


def for_arm(*paths):
    """Relabel files as aarch64, so that they belong on a board."""
    for path in paths:
        with path.open("r+b") as file:
            file.seek(18)
            file.write(struct.pack("<H", 183))
    return paths[0]


def runpath(folders, inherited=False):
    return f"-Wl,--{'disable' if inherited else 'enable'}-new-dtags,-rpath,{folders}"


def llama_build(folder, *images, arm=True, isa=(8, 5)):
    """Build llama-server with libggml.so and, with `images`, a linked libggml-cuda.so."""
    beside = runpath("$ORIGIN")
    cuda = [build(folder / "libggml-cuda.so", code=container(*images, isa=isa))] if images else []
    ggml = build(folder / "libggml.so", beside, needs=cuda)
    server = build(folder / "llama-server", beside, needs=[ggml])
    return for_arm(server, ggml, *cuda) if arm else server


def nvcc(path, *flags, sources=(SAMPLES / "kernel.cu",)):
    subprocess.run([NVCC, *flags, "-o", str(path), *map(str, sources)], check=True, capture_output=True)
    return path


def ids(report):
    return [finding["id"] for finding in report["findings"] if finding["severity"] != "info"]


def picked(report, *names):
    return tuple(report["facts"].get(name) for name in names)
