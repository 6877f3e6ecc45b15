"""Let ssh ask its questions once, for a view that otherwise owns the terminal and so forbids them."""

from __future__ import annotations

from jetdoctor.app.doctor import Doctor

_REFUSALS = ("Permission denied", "Host key verification failed")


def needs_signing_in(doctor: Doctor, error: str) -> bool:
    """Whether a password, a passphrase or a yes to a new host key might get past `error`."""
    return doctor.host is not None and doctor.host.kind == "ssh" and any(words in error for words in _REFUSALS)


def sign_in(doctor: Doctor) -> None:
    """Connect with prompts allowed; the connection then stays open. Raises InputError where ssh fails."""
    from jetdoctor.hosts.addresses import parse_address
    from jetdoctor.hosts.shell import ShellHost
    from jetdoctor.hosts.ssh import ssh_argv

    assert isinstance(doctor.host, ShellHost)
    assert doctor.target.host
    connection = doctor.host.connection
    silent = connection.argv
    connection.argv = ssh_argv(parse_address(doctor.target.host), doctor.target.host_timeout, prompts=True)
    connection.prompts = True
    try:
        connection.ask([])
    finally:
        connection.argv, connection.prompts = silent, False
