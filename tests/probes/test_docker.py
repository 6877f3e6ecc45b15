import pytest

from tests.support.binaries import ids, picked
from tests.support.healthy_board import checked, orin

DAEMON = "/etc/docker/daemon.json"
REGISTERED = '{"runtimes": {"nvidia": {"path": "nvidia-container-runtime"}}}'
INSTALLED = {"/usr/bin/nvidia-container-runtime": ""}
FLAGS = "[Service]\nExecStart=dockerd --add-runtime=nvidia=/usr/bin/nvidia-container-runtime --default-runtime nvidia\n"
ABSENT = {DAEMON: None, "/usr/bin/nvidia-container-runtime": None}

CASES = {
    "no-docker": ({}, (None, None, None), None),
    "registered": ({DAEMON: REGISTERED, **INSTALLED}, (True, True, "runc"), None),
    "by-a-flag": (
        {"/usr/bin/dockerd": "", "/etc/systemd/system/docker.service.d/a.conf": FLAGS, **INSTALLED},
        (True, True, "nvidia"),
        None,
    ),
    "no-configuration": ({"/usr/bin/dockerd": "", **INSTALLED}, (False, True, "runc"), "docker-nvidia-runtime"),
    "strange-configuration": (
        {DAEMON: '{"runtimes": []}', **INSTALLED},
        (False, True, "runc"),
        "docker-nvidia-runtime",
    ),
    "registered-and-removed": ({DAEMON: REGISTERED}, (True, False, "runc"), "install-container-toolkit"),
    "stray-comma": ({DAEMON: '{"runtimes": {},}'}, (None, None, None), "repair-daemon-json"),
    "a-client-in-a-container": ({"/usr/bin/docker": "", "/.dockerenv": ""}, (None, None, None), None),
}


@pytest.mark.parametrize(("files", "facts", "fix"), CASES.values(), ids=list(CASES))
def test_dockers_runtime(tmp_path, files, facts, fix):
    report = checked(orin(tmp_path, {**ABSENT, **files}))
    assert picked(report, "docker_runtime", "docker_runtime_installed", "docker_default_runtime") == facts
    assert (ids(report), [f["fixes"][0]["id"] for f in report["findings"]]) == (
        (["container-no-gpu"], [fix]) if fix else ([], [])
    )
