import os
import subprocess
from dataclasses import replace

import pytest

from tests.support.command import COMMAND, assert_refused, environment, jetdoctor, report_of
from tests.support.families import FAMILIES
from tests.support.ggufs import tokenizer
from tests.support.sshd import sshd  # noqa: F401
from tests.support.trees import demo_files, write_tree

LLAMA = "llama-3.2-3b-q4_k_m.gguf"


def test_a_context_that_is_too_long_gets_the_sum_the_changes_and_the_command():
    done = jetdoctor("fit", "--demo", LLAMA, "--ctx", "64k")
    assert (done.returncode, done.stdout) == (1, TOO_LONG)


VERDICTS = {
    "fits": ((LLAMA,), "ok", []),
    "context": ((LLAMA, "-c", 65536), "problems", ["context-too-large"]),
    "cache-type-settles-it": ((LLAMA, "-c", 49152, "--cache-type", "Q8_0"), "ok", []),
    "prompt-cache": ((LLAMA, "--server"), "problems", ["context-too-large"]),
    "weights": (("qwen3-30b-a3b-q4_k_m.gguf",), "problems", ["model-too-large"]),
    "larger-board": (("qwen3-30b-a3b-q4_k_m.gguf", "--board", "agx-orin-32gb"), "ok", []),
    "desktop": ((LLAMA, "--board", "orin-nano-4gb"), "problems", ["gpu-memory-held"]),
}


@pytest.mark.parametrize(("arguments", "status", "causes"), VERDICTS.values(), ids=list(VERDICTS))
def test_the_verdict_names_the_cause(arguments, status, causes):
    report = report_of("fit", "--demo", *arguments)
    assert (report["status"], [finding["id"] for finding in report["findings"]]) == (status, causes)
    assert report["facts"]["fits"] == (status == "ok")
    assert report["facts"]["total_mib"] == pytest.approx(sum(part["mib"] for part in report["parts"]))


def test_with_no_host_there_is_a_sum_and_no_verdict(tmp_path):
    facts = report_of("fit", FAMILIES["llama-8b"].write(tmp_path / "m.gguf"), "--no-host")["facts"]
    assert {"weights_mib", "kv_mib", "compute_mib", "total_mib"} <= set(facts)
    assert not {"available_mib", "fits", "max_ctx", "tied_embedding_mib"} & set(facts)


GIB = 1 << 30
CGROUP = {"/proc/self/cgroup": "0::/pod/app\n", "/sys/fs/cgroup/pod/memory.max": f"{4 * GIB}\n"}
ROOMS = {
    "swap-never-counts": ({}, 6420),
    "cgroup": (CGROUP, 4096),
    "cgroup-in-use": ({**CGROUP, "/sys/fs/cgroup/pod/memory.stat": f"anon {GIB}\nfile {2 * GIB}\nshmem 0\n"}, 3072),
    "cgroup-v1": (
        {
            "/sys/fs/cgroup/memory/memory.limit_in_bytes": f"{2 * GIB}\n",
            "/sys/fs/cgroup/memory/memory.stat": f"rss 1\ntotal_rss {GIB}\n",
        },
        1024,
    ),
    "cgroup-above-the-board": ({"/sys/fs/cgroup/memory.max": f"{64 * GIB}\n"}, 6420),
    "no-meminfo": ({"/proc/meminfo": None}, None),
}


@pytest.mark.parametrize(("files", "available_mib"), ROOMS.values(), ids=list(ROOMS))
def test_the_lowest_of_board_and_limits_is_what_is_available(tmp_path, files, available_mib):
    model = FAMILIES["qwen3"].write(tmp_path / "model.gguf")
    root = write_tree(tmp_path / "board", {**demo_files(), **files})
    assert report_of("fit", model, "--root", root)["facts"].get("available_mib") == available_mib


def test_a_real_ulimit_is_what_is_available(tmp_path):
    argv = ["sh", "-c", 'ulimit -v 1048576; exec "$@"', "sh", *COMMAND, "fit", FAMILIES["qwen3"].write(tmp_path / "m")]
    done = subprocess.run(argv, capture_output=True, text=True, env=environment(COLUMNS="120"))
    assert (done.returncode, "of the 1.0 GiB available under ulimit -v" in done.stdout) == (1, True), done.stderr


@pytest.mark.parametrize(("kept_mib", "severity", "status"), [(8, "info", 0), (500, "error", 1)])
def test_a_file_that_is_cut_short_is_sized_whole_and_called_truncated(tmp_path, kept_mib, severity, status):
    model = FAMILIES["qwen3"].write(tmp_path / "model.gguf")
    whole = report_of("fit", model, "--no-host")
    os.truncate(model, kept_mib << 20)
    cut, shown = report_of("fit", model, "--no-host"), jetdoctor("fit", model, "--no-host")
    assert cut["facts"] == whole["facts"]
    assert [(f["id"], f["severity"]) for f in cut["findings"]] == [("model-file-damaged", severity)]
    assert (shown.returncode, "is truncated" in shown.stdout) == (status, True)


def test_an_unknown_architecture_is_called_rough_and_its_name_stays_text(tmp_path):
    model = replace(FAMILIES["qwen3"], architecture="[red]\x1b[2Jnew").write(tmp_path / "m.gguf")
    shown = jetdoctor("fit", model, "--no-host").stdout
    assert "It needs roughly" in shown
    assert "[red]\\x1b[2Jnew" in shown
    assert report_of("fit", model, "--no-host")["facts"]["kv_mib"] == 448


REFUSED = {
    "context": (("--ctx", "lots"), "no number of tokens"),
    "no-context": (("--ctx", "0"), "the context must be from 1"),
    "cache-type": (("--cache-type", "q8"), "did you mean `q8_0`"),
    "parallel": (("--parallel", "0"), "parallel sequences"),
    "batch": (("--batch", "-1"), "batch size"),
    "no-flash-attention": (("--cache-type", "q8_0", "-fa", "off"), "without flash attention"),
    "board": (("--board", "pi5"), "orin-nano-8gb"),
    "two-models": (("-hf", "a/b"), "one model only"),
}


@pytest.mark.parametrize(("arguments", "words"), REFUSED.values(), ids=list(REFUSED))
def test_a_bad_setting_is_refused(arguments, words):
    assert_refused(jetdoctor("fit", "--demo", LLAMA, *arguments), words)


def test_a_file_that_is_no_model_is_refused_by_name(tmp_path):
    (tmp_path / "page.gguf").write_text("<!doctype html>")
    os.mkfifo(tmp_path / "pipe.gguf")
    deep = replace(FAMILIES["qwen3"], keys={"block_count": 4_000_000}).write(tmp_path / "deep.gguf")
    narrow = replace(FAMILIES["qwen3"], head=80).write(tmp_path / "narrow.gguf")
    part = FAMILIES["qwen3"].write(tmp_path / "m-00001-of-00002.gguf", {"split.count": 2})
    assert_refused(jetdoctor("fit", tmp_path / "page.gguf"), "page.gguf is an HTML page")
    assert_refused(jetdoctor("fit", tmp_path / "pipe.gguf"), "not a regular file")
    assert_refused(jetdoctor("fit", deep), "absurd 4,000,000 layers")
    assert_refused(jetdoctor("fit", narrow, "--cache-type", "q8_0"), "refuses a q8_0 cache")
    assert_refused(jetdoctor("fit", narrow, "--mmproj", narrow), "is no projector")
    assert_refused(jetdoctor("fit", part), "m-00002-of-00002.gguf", "2 parts")


@pytest.mark.parametrize(
    ("arguments", "unbroken"),
    [((), set()), ((LLAMA, "-c", "64k", "--verbose"), {"sudo", "llama-server", "Environment"})],
    ids=["list", "one-model"],
)
def test_only_long_commands_pass_the_edge_of_a_narrow_terminal(arguments, unbroken):
    lines = jetdoctor("fit", "--demo", *arguments, COLUMNS="40").stdout.splitlines()
    assert any("MiB" in line for line in lines)
    assert {line.split()[0].partition("=")[0] for line in lines if len(line) > 40} <= unbroken


def test_a_count_that_rounds_to_a_billion_is_given_in_billions():
    assert "(gemma3, 1.0B, Q4_K_M)" in jetdoctor("fit", "--demo", "gemma-3-1b-q4_k_m.gguf").stdout


def test_one_line_gives_the_cause():
    done = jetdoctor("fit", "--demo", LLAMA, "-c", "64k", "--one-line")
    assert (done.returncode, done.stdout.count("\n"), "context-too-large" in done.stdout) == (1, 1, True)


def test_a_model_and_the_ledger_are_read_over_ssh(sshd, tmp_path):  # noqa: F811
    model = FAMILIES["gemma3"].write(tmp_path / "far away.gguf", tokenizer(100_000))
    far, near = report_of("fit", model, "--host", sshd.url, **sshd.env), report_of("fit", model)
    assert far["parts"] == near["parts"]
    assert not any(note.startswith("Read ") for note in far["notes"])  # not from this side
    assert far["ledger"]["installed_mib"] == near["ledger"]["installed_mib"]
    assert next(account["holders"] for account in far["ledger"]["accounts"] if account["id"] == "processes")


def test_without_a_model_it_lists_them():
    assert jetdoctor("fit", "--demo").stdout.splitlines()[3:7] == [
        "model                               quant   weights     needs  fits  max ctx",
        "/models/gemma-3-1b-q4_k_m.gguf     Q4_K_M   762 MiB   2.0 GiB   yes    32768",
        "/models/llama-3.2-3b-q4_k_m.gguf   Q4_K_M   1.9 GiB   3.3 GiB   yes    31232",
        "/models/qwen3-30b-a3b-q4_k_m.gguf  Q4_K_M  17.3 GiB  18.4 GiB    no        -",
    ]


TOO_LONG = """\
llama-3.2-3b-q4_k_m.gguf (llama, 3.2B, Q4_K_M)
Jetson Orin Nano 8GB | L4T 36.4.7 (JetPack 6.2.1)

It does not fit: it needs 10.0 GiB of the 6.3 GiB available now.
The largest context that fits is 31232.

  |WWWWWWWWWWWWWWEEKKKKKKKKKKKKKKKKKKKKKKKKKKKKKK|KKKKKKKKKKKKKKKKKKKKKKCChccc
  W weights            1918 MiB
  E embedding copy      308 MiB  offloading duplicates a tied embedding
  K KV cache           7168 MiB  65536 tokens, f16
  C compute buffer      292 MiB  batch 512
  h host buffers       ~140 MiB
  c CUDA context       ~400 MiB  and the program itself
    prompt cache          0 MiB  off below; by default it grows to 8.0 GiB
    total             10228 MiB  ~ marks an estimate
  | available          6420 MiB  swap never counts
    short by           3808 MiB

To make it fit
    3820 MiB  a shorter context (-c 31232)

Other ways, each on its own
    4896 MiB  a q4_0 cache (-ctk q4_0 -ctv q4_0) at some cost in quality, as
              q8_0 buys only 3104 MiB; enough
     324 MiB  a smaller batch, which reads prompts more slowly (-ub 128); not
              enough
      80 MiB  close the desktop (save your work first); not enough
                sudo systemctl isolate multi-user.target
     559 MiB  a smaller quantization: download Q2_K (an estimate); not enough

Won't help  more swap: GPU buffers cannot be swapped out
            a lower -ngl: layers on the CPU take the same RAM; even -ngl 0 frees
            only the 308 MiB copy

Then run
  llama-server -m llama-3.2-3b-q4_k_m.gguf -ngl 999 -c 31232 -np 1 --cache-ram 0
  An older build that rejects --cache-ram or --ctx-checkpoints needs neither,
  and may need -fa.

For ollama, add this with `sudo systemctl edit ollama`, and restart it
  [Service]
  Environment=OLLAMA_CONTEXT_LENGTH=31232
  Environment=OLLAMA_NUM_PARALLEL=1
  Environment=OLLAMA_FLASH_ATTENTION=1

Where the 8.0 GiB of RAM is now
  |xxxxxkGPPPPPPd----------------------------------------------..............|
  x carveouts           573 MiB
  k kernel              112 MiB
  G GPU                  80 MiB  gnome-shell 60, Xorg 20
  P processes           640 MiB
  t tmpfs                20 MiB
  d drivers              83 MiB
  - cache              5180 MiB
  . free               1504 MiB

To win back
      80 MiB  close the desktop (save your work first)
                sudo systemctl isolate multi-user.target

note: L4T 36.4.7 can refuse GPU memory that is free; `jetdoctor check` has the
      fix.
"""
