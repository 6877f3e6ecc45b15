"""A real sshd on loopback, and an `ssh` whose configuration knows it as `board`.

    from tests.support.sshd import sshd  # noqa: F401

    def test_it(sshd):
        jetdoctor("check", "--host", sshd.url, **sshd.env)

`serving(folder, prefix)` starts one behind a command of your own, such as `unshare --mount sh -c '...; exec "$@"' sh`.
"""

import os
import pwd
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
SSH = shutil.which("ssh")


@dataclass(frozen=True)
class Server:
    folder: Path
    port: int
    url: str = "ssh://board"

    @property
    def config(self):
        return self.folder / "ssh_config"

    @property
    def env(self):
        """ssh finds ~/.ssh through the passwd file, so a wrapper on the PATH hands it this server's configuration."""
        return {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}

    def logins(self):
        return (self.folder / "sshd.log").read_text().count("Accepted publickey")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script)
    path.chmod(0o755)
    return path


@contextmanager
def serving(folder, prefix=(), settings=""):
    """`settings` are more lines for sshd_config. Any user may log in with the client's key."""
    if not (SSHD and SSH):
        pytest.skip("needs OpenSSH's server and client")
    server = Server(folder, free_port())
    _configure(server, settings)
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # sshd insists on it, and its service would make it too
    log = folder / "sshd.log"
    with log.open("wb") as output:
        argv = [*map(str, prefix), SSHD, "-D", "-e", "-f", str(folder / "sshd_config")]
        daemon = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while "Server listening" not in log.read_text():
            assert daemon.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        yield server
    finally:
        daemon.terminate()
        daemon.wait()


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("sshd")) as server:
        yield server


def _configure(server, settings):
    folder = server.folder
    folder.mkdir(parents=True, exist_ok=True)
    for key in ("host_key", "client_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{server.port} {(folder / 'host_key.pub').read_text()}")
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{server.port}\nHostKey {folder}/host_key\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/client_key.pub\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n"
        f"KbdInteractiveAuthentication no\nKexAlgorithms curve25519-sha256\nMaxStartups 100\n{settings}\n"
    )
    # Every name leads to loopback, so that no test can reach another machine.
    server.config.write_text(
        f"Host *\nHostName 127.0.0.1\nPort {server.port}\nUser {pwd.getpwuid(os.geteuid()).pw_name}\n"
        f"IdentityFile {folder}/client_key\nIdentitiesOnly yes\nIdentityAgent none\nStrictHostKeyChecking yes\n"
        f"UserKnownHostsFile {folder}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
    )
    write_program(folder / "bin" / "ssh", f'#!/bin/sh\nexec {SSH} -F {shlex.quote(str(server.config))} "$@"\n')
