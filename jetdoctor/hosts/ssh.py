"""A machine that the user's own ssh can reach."""

from __future__ import annotations

import math
import os

from jetdoctor.hosts.addresses import Address
from jetdoctor.hosts.connection import Connection
from jetdoctor.hosts.shell import ShellHost


def ssh_host(address: Address, timeout_s: float, may_prompt: bool) -> ShellHost:
    prompts = may_prompt and _has_terminal()
    return ShellHost("ssh", Connection(address.url, ssh_argv(address, timeout_s, prompts), timeout_s, prompts))


def ssh_argv(address: Address, timeout_s: float, prompts: bool) -> list[str]:
    """Like scp, set aside only what an alias sets up for interactive use. Keys and host checks are the user's."""
    options = ["ClearAllForwardings=yes", "RemoteCommand=none"]
    # With a prompt to wait for, ssh's own limit is what keeps a dead address from taking as long.
    options.append(f"ConnectTimeout={math.ceil(timeout_s)}" if prompts else "BatchMode=yes")
    port = ["-p", address.port] if address.port else []
    destination = f"{address.user}@{address.name}" if address.user else address.name
    return ["ssh", "-T", *(word for option in options for word in ("-o", option)), *port, "--", destination, "sh"]


def _has_terminal() -> bool:
    """Whether ssh could ask for a password: it uses /dev/tty, and only from the foreground."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
