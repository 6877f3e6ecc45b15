import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from tests.support.command import CHECKOUT, COMMAND, environment, report_of
from tests.support.engines import nowhere_to_go
from tests.support.sshd import write_program
from tests.support.trees import demo_files, write_tree

FOLDER = CHECKOUT / "deploy" / "node-problem-detector"
JETDOCTOR = f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n'
BROKEN = "#!/bin/sh\necho 'Traceback (most recent call last):' >&2; echo 'ImportError: no rich' >&2; exit 1\n"

# board, jetdoctor, arguments: status, the start of the message
CASES = {
    "problem": (demo_files, JETDOCTOR, [], 1, "nvmap-alloc-regression: "),
    "ignored": (demo_files, JETDOCTOR, ["--ignore", "nvmap-alloc-regression"], 0, "ok: "),
    "mistyped-id": (demo_files, JETDOCTOR, ["--ignore", "nope"], 2, "jetdoctor: no cause"),
    "not-mounted": (dict, JETDOCTOR, [], 2, "unknown: "),
    "broken-install": (demo_files, BROKEN, [], 2, "ImportError"),
}


@pytest.mark.parametrize(("files", "program", "arguments", "status", "start"), CASES.values(), ids=list(CASES))
def test_the_plugin_gives_the_detectors_statuses_and_one_line(tmp_path, files, program, arguments, status, start):
    write_program(tmp_path / "bin" / "jetdoctor", program)
    root = write_tree(tmp_path / "node", files())
    env = environment(PATH=f"{tmp_path}/bin:{os.environ['PATH']}", JETDOCTOR_ROOT=str(root))
    done = subprocess.run([FOLDER / "check-jetson", *arguments], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("\n"), done.stdout[: len(start)]) == (status, 1, start)


def test_the_pods_own_process_is_not_taken_for_the_nodes(tmp_path):
    """Under a mounted root, /proc/self is jetdoctor in its pod."""
    root = write_tree(tmp_path, {**demo_files(), "/proc/7/environ": "KUBERNETES_SERVICE_PORT=443\0"})
    shutil.rmtree(root / "proc/self", ignore_errors=True)
    (root / "proc/self").symlink_to("7")
    assert report_of("check", "--root", root)["facts"]["in_container"] is False


def test_the_image_holds_what_the_monitor_runs():
    monitor, recipe = (
        json.loads((FOLDER / "jetdoctor-monitor.json").read_text()),
        (FOLDER / "Containerfile").read_text(),
    )
    (rule,) = monitor["rules"]
    assert rule["condition"] in [condition["type"] for condition in monitor["conditions"]]
    assert "/{1} {0}/".format(*os.path.split(rule["path"])) in recipe
    sources = [word for line in re.findall(r"^COPY (?!--)(.*) \S+$", recipe, re.M) for word in line.split()]
    packed = re.findall(r'^"(\S+)" = "jetdoctor/data', (CHECKOUT / "pyproject.toml").read_text(), re.M)
    assert [source for source in sources if not (CHECKOUT / source).exists()] == []
    assert set(packed) <= set(sources)


@pytest.mark.skipif(not shutil.which("kubectl"), reason="needs kubectl")
def test_the_manifests_build(tmp_path):
    with nowhere_to_go(tmp_path) as env:
        built = subprocess.check_output(["kubectl", "kustomize", FOLDER], env=env, text=True)
    assert re.findall(r"^kind: (\w+)", built, re.M) == [
        "ServiceAccount",
        "ClusterRoleBinding",
        "ConfigMap",
        "DaemonSet",
    ]
    assert len(re.findall(r"name: jetdoctor-npd-\w{10}$", built, re.M)) == 2
    assert built.count("namespace: kube-system") == 4
