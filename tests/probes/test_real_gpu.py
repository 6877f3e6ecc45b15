"""Predictions against a real NVIDIA GPU. These need nvidia-smi with memory figures, nvcc and compute 8.0 or more."""

import shutil
import subprocess

import pytest

from tests.support.binaries import ids, needs_nvcc, nvcc, picked
from tests.support.command import environment, report_of


def smi(*arguments):
    return subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True, check=False).stdout


@pytest.fixture(scope="module")
def gpu():
    fields = "name,compute_cap,memory.total,memory.reserved,memory.free"
    row = smi("--id=0", f"--query-gpu={fields}", "--format=csv,noheader,nounits") if shutil.which("nvidia-smi") else ""
    values = [value.strip() for value in row.split(",")]
    if len(values) != 5 or not all(map(str.isdecimal, values[2:])):
        pytest.skip("needs an NVIDIA GPU whose memory nvidia-smi reports")
    return dict(zip(fields.split(","), values))


def test_the_driver_probe_agrees_with_nvidia_smi(gpu):
    report = report_of("check")
    assert picked(report, "driver_state", "gpu_name", "compute_capability") == ("ok", gpu["name"], gpu["compute_cap"])
    assert f"CUDA Version: {report['facts']['cuda_driver']} " in smi()
    total, free = picked(report, "gpu_total_mib", "gpu_free_mib")
    print(f"probe: {total} MiB, {free} free; nvidia-smi: {gpu}")
    assert total == pytest.approx(int(gpu["memory.total"]) - int(gpu["memory.reserved"]), abs=2)
    assert 0 <= int(gpu["memory.free"]) - free < 1024  # the probe's own context


def test_a_hidden_gpu_is_named_as_such(gpu):
    report = report_of("check", CUDA_VISIBLE_DEVICES="")
    assert picked(report, "driver_trouble") == ("cuInit returned 100 CUDA_ERROR_NO_DEVICE",)
    assert report["findings"][0]["title"] == "CUDA_VISIBLE_DEVICES hides the GPU"


def sass(arch):
    return f"-gencode=arch=compute_{arch},code=sm_{arch}"


def build_plain(path, *flags):
    return nvcc(path, "-DMAIN", *flags)


def build_with_link_stub(path, own):
    return nvcc(path, sass(own), sources=[nvcc(path.with_suffix(".o"), "-DMAIN", "-c", sass(75))])


def build_two_units(path, own):
    main = path.with_suffix(".cpp")
    main.write_text('extern "C" int a(), b();\nint main() { return a() + b(); }\n')
    units = [
        nvcc(path.with_name(f"{name}.o"), "-c", f"-DNAME={name}", sass(arch)) for name, arch in (("a", own), ("b", 75))
    ]
    return nvcc(path, sass(own), sources=[main, *units])


BUILDS = {
    "own-sass": (lambda path, own: build_plain(path, sass(own)), "native"),
    "older-ptx": (lambda path, own: build_plain(path, "-arch=sm_75"), "jit"),
    "rdc": (lambda path, own: build_plain(path, "-rdc=true", "-arch=sm_75"), "jit"),
    "other-sass": (lambda path, own: build_plain(path, sass(75)), "fails"),
    "rdc-without-ptx": (lambda path, own: build_plain(path, "-rdc=true", sass(75)), "fails"),
    "link-stub": (build_with_link_stub, "fails"),
    "two-units": (build_two_units, "fails"),
}


@needs_nvcc
@pytest.mark.parametrize(("make", "runs"), BUILDS.values(), ids=list(BUILDS))
def test_a_program_does_what_was_predicted_and_a_failure_is_explained(gpu, tmp_path, make, runs):
    program = make(tmp_path / "program", gpu["compute_cap"].replace(".", ""))
    assert picked(report_of("inspect", program), "runs") == (runs,)

    def launch(**variables):
        env = environment(CUDA_CACHE_DISABLE="1", **variables)
        return subprocess.run([program], capture_output=True, env=env, check=False)

    done, without_jit = launch(), launch(CUDA_DISABLE_PTX_JIT="1")
    print(done.stdout.decode())
    assert ("fails" if done.returncode else "jit" if without_jit.returncode else "native") == runs
    if runs == "fails":
        report = report_of("explain", "-", "--binary", program, stdin=done.stdout)
        print(report["findings"][0]["title"])
        assert ids(report)[0] == "kernel-arch-mismatch"
        assert gpu["compute_cap"] in report["findings"][0]["title"]
        assert str(program) in [line["source"] for line in report["findings"][0]["evidence"]]
