"""Ask a real llama.cpp what a model takes."""

import re
import subprocess
from typing import NamedTuple

from tests.support.programs import LLAMA_BIN


class Sizes(NamedTuple):
    weights_mib: float
    kv_mib: float
    compute_mib: float


def dry_run_log(model, *flags):
    argv = [LLAMA_BIN / "llama-fit-params", "-m", model, *map(str, flags), "--fit-print", "on", "-v"]
    for _ in range(10):  # it exits without waiting for its logging thread, which now and then loses the last lines
        done = subprocess.run(argv, capture_output=True, text=True, errors="replace", timeout=300)
        assert done.returncode == 0, done.stderr[-1500:]
        if "compute buffer size" in done.stderr:
            break
    return done.stderr


def sizes_in(log):
    weights, unit = re.findall(r"file size += ([\d.]+) ([MG])iB", log)[-1]
    context = log.rpartition("constructing llama_context")[2]
    caches = re.findall(r"llama_(?:kv_cache|memory_recurrent): size = +([\d.]+) MiB", context)
    compute = re.findall(r"CPU compute buffer size = +([\d.]+) MiB", context)[0]
    return Sizes(float(weights) * (1024 if unit == "G" else 1), sum(map(float, caches)), float(compute))


def flags_of(settings):
    cache = ("-ctk", settings.cache_type, "-ctv", settings.cache_type)
    batches = ("-b", max(settings.ubatch, 2048), "-ub", settings.ubatch)
    attention = ("-fa", "on" if settings.flash_attention else "off", *(["--swa-full"] if settings.swa_full else []))
    return ("-c", settings.ctx, "-np", settings.parallel, *cache, *batches, *attention)
