"""Run jetdoctor as a user does: in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
FIXTURES = CHECKOUT / "fixtures"
SHARED = CHECKOUT.parent / "shared"
COMMAND = [sys.executable, "-m", "jetdoctor"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the graded inputs are not beside the checkout")


def environment(**extra):
    return {**os.environ, "PYTHONPATH": str(CHECKOUT), **extra}


def jetdoctor(*arguments, stdin=b"", cwd=None, **env):
    """Return the finished process, with its output as text."""
    argv = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(argv, input=stdin, capture_output=True, cwd=cwd, env=environment(**env), timeout=600)
    return subprocess.CompletedProcess(
        argv, done.returncode, *(s.decode(errors="replace") for s in (done.stdout, done.stderr))
    )


def report_of(*arguments, **options):
    done = jetdoctor(*arguments, "--json", **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def assert_refused(done, *words):
    """Bad input gets one line that names the cause, and exit 2."""
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    for word in words:
        assert word in done.stderr
