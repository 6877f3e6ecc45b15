"""A running board in namespaces of its own, on which fixes can really be applied.

Its root is a tmpfs and /usr an overlay, so nothing reaches this machine. sudo, usermod, apt-mark, sysctl, mkswap and
the shell's tools are the real ones; tests/fixes/stand_ins has the rest. /proc/sys/vm and /proc/swaps are plain files,
and nothing inside has CAP_SYS_ADMIN.
"""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.command import CHECKOUT, COMMAND
from tests.support.fixable import JOURNAL, fixable_tree, state_of
from tests.support.programs import PROGRAMS
from tests.support.trees import write_tree

PASSWORD = "correct horse"
CHANGEABLE = ("etc", "var/lib", "home", "jetdoctor_swapfile")
# The journals, and the backups and locks that usermod and dpkg keep for themselves.
BOOKKEEPING = (
    JOURNAL,
    "home/ada/.local",
    "var/lib/sudo",
    *(f"etc/{name}" for name in ("group-", "gshadow-", "passwd-", "shadow-", ".pwd.lock")),
    *(f"var/lib/dpkg/{name}" for name in ("status-old", "lock", "lock-frontend", "triggers", "info")),
)
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_NEEDED = ("unshare", "nsenter", "setpriv", "sudo", "usermod", "apt-mark", "sysctl", "openssl")
_FROM_ETC = ("pam.d", "security", "login.defs", "ld.so.cache", "alternatives", "ssl/openssl.cnf")
_BOOT = """
set -e; seed=$1 root=$2 layers=$3; shift 3
mount -t tmpfs -o size=4g,mode=755 root "$root"
mount -t tmpfs layers "$layers"
mkdir "$layers/work"; mv "$seed/usr" "$layers/usr"; cp -a "$seed/." "$root"; cd "$root"
mkdir -p usr proc dev/pts run/units run/vm run/sshd; mkdir -m 1777 tmp
mount -t overlay -o "lowerdir=/usr,upperdir=$layers/usr,workdir=$layers/work" usr usr
for name in bin sbin lib lib64; do [ ! -e "/usr/$name" ] || ln -s "usr/$name" "$name"; done
for name in null zero urandom tty; do touch "dev/$name"; mount --bind "/dev/$name" "dev/$name"; done
mount -t devpts -o newinstance,ptmxmode=666 pts dev/pts; ln -s pts/ptmx dev/ptmx
mount -t proc proc proc
mount --bind run/vm proc/sys/vm; mount --bind run/swaps proc/swaps
for path; do mkdir -p ".$path"; mount --bind "$path" ".$path"; mount -o remount,bind,ro ".$path"; done
exec chroot . setpriv --bounding-set -sys_admin sh -c '
    for unit in ollama docker display-manager; do systemctl start $unit; done; : >/run/calls; chmod 666 /run/calls
    echo ready; read -r line'
"""


class Sandbox:
    def __init__(self, pid):
        self.pid, self.root = pid, Path(f"/proc/{pid}/root")

    def prefix(self, user="root", **env):
        """Return the words that run a command inside."""
        home = "/root" if user == "root" else f"/home/{user}"
        variables = {"PATH": _PATH, "HOME": home, "PYTHONPATH": CHECKOUT, "COLUMNS": "200", **env}
        uid = {"root": "0", "ada": "1000"}[user]
        return [
            *("nsenter", "--target", str(self.pid), "--mount", "--pid", "--net", "--root", "--wd"),
            *("setpriv", "--bounding-set", "-sys_admin", "--reuid", uid, "--regid", uid, "--init-groups"),
            *("env", "-i", *(f"{name}={value}" for name, value in variables.items())),
        ]

    def run(self, *argv, user="root", **env):
        argv = [*self.prefix(user, **env), *map(str, argv)]
        return subprocess.run(argv, input="", capture_output=True, text=True, timeout=600, start_new_session=True)

    def jetdoctor(self, *arguments, **options):
        return self.run(*COMMAND, *arguments, **options)

    def mount(self, *arguments):
        argv = ["nsenter", "--target", str(self.pid), "--mount", "--pid", "--root", "--wd", "mount", *arguments]
        subprocess.run(argv, check=True)

    def write(self, files):
        write_tree(self.root, files)

    def state(self):
        return live_state(self.root)

    def calls(self):
        return (self.root / "run/calls").read_text().splitlines()

    def allow_sudo(self, password=False):
        rights = "ALL" if password else "NOPASSWD:ALL"
        self.write({"/etc/sudoers": f"Defaults logfile=/run/sudo.log, loglinelen=0\nada ALL={rights}\n"})


def live_state(root):
    units = Path(root, "run/units")
    running = {path.name: path.read_text() for path in (*units.glob("*.state"), *units.glob("*.env"))}
    return state_of(root, CHANGEABLE, BOOKKEEPING), running, Path(root, "proc/swaps").read_text()


@contextmanager
def running_board(folder, shared=(), network=False, busybox=False):
    """`shared` folders show inside, read-only. With `network` it has this machine's loopback; else none at all."""
    if os.geteuid() or not all(shutil.which(program, path=_PATH) for program in _NEEDED + ("busybox",) * busybox):
        pytest.skip(f"needs root, and {', '.join(_NEEDED)} and busybox")
    if subprocess.run(["unshare", "--mount", "--pid", "--net", "--fork", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make namespaces")
    seed, root, layers = _seed(folder / "seed", busybox), folder / "root", folder / "layers"
    root.mkdir()
    layers.mkdir()
    visible = {CHECKOUT, Path(sys.prefix), Path(sys.base_prefix), *shared, *filter(Path.exists, [PROGRAMS])}
    binds = sorted(str(path) for path in visible if path.parts[1] != "usr")
    unshare = ["unshare", "--mount", "--pid", *([] if network else ["--net"]), "--fork", "--kill-child"]
    argv = [*unshare, "sh", "-c", _BOOT, "sh", seed, root, layers, *binds]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={"PATH": _PATH}) as holder:
        assert holder.stdout.readline() == b"ready\n"
        yield Sandbox(int(Path(f"/proc/{holder.pid}/task/{holder.pid}/children").read_text()))


def _seed(seed, busybox):
    hashed = subprocess.run(["openssl", "passwd", "-6", PASSWORD], capture_output=True, text=True).stdout.strip()
    files = {
        "/etc/shadow": f"root:*:19000::::::\nollama:*:19000::::::\nada:{hashed}:19000::::::\n",
        "/etc/hosts": f"127.0.0.1 localhost {os.uname().nodename}\n",
        "/etc/profile": 'for file in /etc/profile.d/*.sh; do [ ! -r "$file" ] || . "$file"; done\n',
        "/etc/sudoers": "",
        "/etc/apt/apt.conf.d/99-no-cache": 'Dir::Cache::pkgcache "";\nDir::Cache::srcpkgcache "";\n',
        "/etc/systemd/system/docker.service": "[Service]\n",
        "/usr/lib/systemd/system/multi-user.target": "[Unit]\n",
        "/run/swaps": "Filename Type Size Used Priority\n",
        "/run/vm/drop_caches": "",
        "/run/vm/compact_memory": "",
    }
    fixable_tree(seed, files)
    shutil.rmtree(seed / "proc")
    for folder in ("var/lib/dpkg/updates", "var/lib/apt/lists", "var/log", "root"):
        (seed / folder).mkdir(parents=True)
    subprocess.run(["chown", "-R", "1000:1000", seed / "home/ada"], check=True)
    subprocess.run(["cp", "-a", "--parents", *(f"/etc/{name}" for name in _FROM_ETC), seed], capture_output=True)
    shutil.copytree(CHECKOUT / "tests/fixes/stand_ins", seed / "usr/local/sbin")
    if busybox:
        tools = "sh stat cat readlink ls rm mv ln cp sync wc chown chmod mkdir rmdir sed tr grep tail mktemp setsid df"
        for tool in (*tools.split(), "env", "id", "find", "head", "sleep"):
            (seed / "usr/local/sbin" / tool).symlink_to(shutil.which("busybox", path=_PATH))
    return seed
