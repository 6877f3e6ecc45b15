import shutil
import subprocess

import pytest

from tests.support.command import jetdoctor

LINES = {"ex": ["explain"], "check --de": ["--demo"], "rules disk-": ["disk-full"], "explain cra": ["crash.log"]}


@pytest.mark.parametrize(("typed", "offered"), LINES.items(), ids=list(LINES))
def test_bash_completes_commands_options_causes_and_files(tmp_path, typed, offered):
    (tmp_path / "crash.log").touch()
    script = jetdoctor("completion", "bash").stdout + (
        f"\nCOMP_WORDS=(jetdoctor {typed}); COMP_CWORD={len(typed.split())}; _shtab_jetdoctor; echo ${{COMPREPLY[@]}}"
    )
    done = subprocess.run(["bash"], input=script, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == offered


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_accept_their_script(shell):
    import shtab

    if not shutil.which(shell) or shell not in shtab.SUPPORTED_SHELLS:
        pytest.skip(f"needs {shell}, and a shtab that knows it")
    script = jetdoctor("completion", shell).stdout
    assert "explain" in script
    assert subprocess.run([shell, "-n"], input=script, text=True).returncode == 0
