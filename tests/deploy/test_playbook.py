import json
import shlex
import shutil
import subprocess

import pytest

from tests.support.boards import copy_of_board, inside, install_shell
from tests.support.command import CHECKOUT, COMMAND, environment, report_of
from tests.support.sshd import free_port, serving, write_program

pytestmark = pytest.mark.skipif(not shutil.which("ansible-playbook"), reason="needs ansible-core")


def play(server, folder, hosts, **variables):
    (folder / "inventory").write_text(hosts)
    variables = {"jetdoctor_command": shlex.join(COMMAND), "jetdoctor_folder": str(folder / "the results"), **variables}
    settings = {
        "ANSIBLE_HOME": str(folder / "ansible"),
        "ANSIBLE_REMOTE_TEMP": str(folder / "remote"),
        "ANSIBLE_SSH_ARGS": "-o ControlMaster=no",
        "ANSIBLE_SSH_TRANSFER_METHOD": "piped",
        "LC_ALL": "C.UTF-8",
    }
    argv = [
        "ansible-playbook",
        "-i",
        "inventory",
        CHECKOUT / "deploy/ansible/jetdoctor.yml",
        "-e",
        json.dumps(variables),
    ]
    env = environment(**server.env, **settings)
    return subprocess.run(argv, cwd=folder, env=env, input="", capture_output=True, text=True, timeout=600)


def test_the_playbook_diagnoses_boards_without_python_and_outlives_a_dead_one(tmp_path):
    root = install_shell(copy_of_board("demo", tmp_path / "root"), "busybox")
    write_program(root / ".tools/dmesg", "#!/.tools/sh\nprintf '[    1.000000] caf\\351 {{ 7*7 }}\\n'\n")
    enter = shlex.join(inside(root, "sh", "-s", "--"))
    # On these boards `sh SCRIPT` runs in the demo board's tree, which has BusyBox and nothing else.
    write_program(
        tmp_path / "board-bin" / "sh",
        f'#!/bin/sh\nPATH=/usr/bin:/bin; script=$1; shift\nexec {enter} "$@" <"$script"\n',
    )
    with serving(tmp_path / "sshd", settings=f"SetEnv PATH={tmp_path}/board-bin:/usr/bin:/bin") as server:
        done = play(server, tmp_path, f"gone ansible_port={free_port()}\nshed\nbarn\n")
    assert "2 targets: 2 with problems" in done.stdout, done.stdout + done.stderr
    assert "shed.txt, barn.txt" in done.stdout
    assert done.stdout.count('"nvmap-alloc-regression: ') == 2
    assert "[gone]: UNREACHABLE" in done.stdout
    assert done.returncode != 0
    bundle = tmp_path / "the results" / "shed.txt"
    assert b"{{ 7*7 }}" in bundle.read_bytes()
    assert report_of("check", "--bundle", bundle)["findings"] == report_of("check", "--root", root)["findings"]


def test_the_playbook_passes_on_a_plain_machine_with_the_facts_of_the_local_probes(tmp_path):
    with serving(tmp_path / "sshd") as server:
        done = play(server, tmp_path, "board\n", jetdoctor_ignore=["disk-full"], jetdoctor_fail_on_problems=False)
    assert done.returncode == 0, done.stdout + done.stderr
    collected, local = report_of("check", "--bundle", tmp_path / "the results/board.txt"), report_of("check")
    assert [collected["facts"][name] for name in ("kernel", "mem_total_mib")] == [
        local["facts"][name] for name in ("kernel", "mem_total_mib")
    ]
