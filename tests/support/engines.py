"""`docker` and `kubectl` commands that take the real ones' command lines, and enter a namespace for a container."""

import json
import os
import shlex
import socket
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.boards import inside
from tests.support.sshd import write_program

DOCKER_URL, POD_URL = "docker://ollama", "k8s://ai/ollama-0"

# The complaints are those of Docker's daemon and of the kubelet.
_DOCKER = """#!/bin/sh
cd {folder}; echo "docker $*" >>calls
case $* in
"exec -i ollama sh")
    [ ! -e crashed ] || {{ echo "Error response from daemon: container 0123abcd is not running" >&2; exit 1; }}
    exec {enter} ;;
"logs --tail "*" ollama") cat previous log 2>/dev/null >current; cat current >&2 ;;
"container inspect --format {{{{.State.OOMKilled}}}} ollama") [ -e killed ] && echo true || echo false ;;
*) echo "Error response from daemon: No such container" >&2; exit 1 ;;
esac
"""
_KUBECTL = """#!/bin/sh
cd {folder}; echo "kubectl $*" >>calls
case $* in *" -c server"* | "get "*) ;; *" -c "*) echo 'container is not valid for pod ollama-0' >&2; exit 1 ;;
*) echo 'Defaulted container "server" out of: server, proxy' >&2 ;; esac
case $* in
"exec -i -n ai ollama-0"*" -- sh")
    [ ! -e crashed ] || {{ echo 'error: unable to upgrade connection: container not found ("server")' >&2; exit 1; }}
    exec {enter} ;;
"logs -n ai ollama-0"*" --previous")
    [ -e previous ] || {{ echo 'Error from server: previous terminated container "server" not found' >&2; exit 1; }}
    cat previous ;;
"logs -n ai ollama-0"*) cat log 2>/dev/null || : ;;
"get pod -n ai ollama-0 -o jsonpath="*) echo proxy,,; [ -e killed ] && echo server,OOMKilled, || echo server,, ;;
*) echo 'Error from server (NotFound): pods not found' >&2; exit 1 ;;
esac
"""


@dataclass(frozen=True)
class Engines:
    """The files `log`, `previous`, `crashed` and `killed` in `folder` are the container's state."""

    folder: Path

    @property
    def env(self):
        return {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}

    def set(self, **files):
        for name, content in files.items():
            (self.folder / name).write_text(content)
        return self


def engines_for(root, folder):
    """`root` is a tree with a shell installed."""
    for name, script in (("docker", _DOCKER), ("kubectl", _KUBECTL)):
        code = script.format(folder=shlex.quote(str(folder)), enter=shlex.join(inside(root, "sh")))
        write_program(folder / "bin" / name, code)
    return Engines(folder)


@contextmanager
def nowhere_to_go(folder):
    """Yield an environment in which the real clients can reach only a closed port and a missing socket of the test's.

    Some builds of kubectl ask their server for its version before anything else, even --help.
    """
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cluster = {"name": "none", "cluster": {"server": f"http://127.0.0.1:{closed.getsockname()[1]}"}}
        context = {"name": "none", "context": {"cluster": "none"}}
        config = {"apiVersion": "v1", "kind": "Config", "clusters": [cluster], "contexts": [context]}
        (folder / "kubeconfig").write_text(json.dumps({**config, "current-context": "none"}))
        yield {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "KUBECONFIG": str(folder / "kubeconfig"),
            "DOCKER_HOST": f"unix://{folder}/none.sock",
        }
