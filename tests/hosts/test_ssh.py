import socket

import pytest

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.targets import Target
from jetdoctor.hosts import Output
from jetdoctor.model.vocabulary import VOCABULARY
from tests.support.command import assert_refused, jetdoctor, report_of
from tests.support.sshd import free_port, serving


@pytest.fixture
def doctor(sshd, monkeypatch):
    monkeypatch.setenv("PATH", sshd.env["PATH"])
    with Doctor(Target(host=sshd.url)) as doctor:
        yield doctor


def test_ssh_gives_the_facts_of_the_local_probes_over_one_login(sshd):
    def stable(report):
        return {name: value for name, value in report["facts"].items() if VOCABULARY[name].life == "machine"}

    before = sshd.logins()
    remote = report_of("check", "--host", sshd.url, **sshd.env)
    assert sshd.logins() - before == 1
    assert stable(remote) == stable(report_of("check"))
    assert {"kernel", "mem_total_mib", "user"} <= stable(remote).keys()


def test_the_boards_probes_take_at_most_three_round_trips(doctor):
    assert "mem_total_mib" in doctor.board.facts
    assert doctor.host.connection.round_trips <= 3


def test_execute_carries_any_bytes_both_ways(doctor):
    data = bytes(range(256)) * 2000
    assert doctor.host.kind == "ssh"
    assert doctor.host.execute(["sh", "-c", "cat; echo oops >&2; exit 3"], data) == Output(3, data, b"oops\n")


def test_a_closed_port_is_refused_in_sshs_words(sshd):
    done = jetdoctor("check", "--host", f"ssh://board:{free_port()}", **sshd.env)
    assert_refused(done, "cannot reach ssh://board:", "Connection refused")


def test_a_port_that_never_speaks_is_given_up(sshd):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"ssh://board:{silent.getsockname()[1]}"
        assert_refused(jetdoctor("check", "--host", url, "--host-timeout", "1", **sshd.env), f"cannot reach {url}")


def test_an_unknown_host_key_is_not_accepted(tmp_path):
    with serving(tmp_path) as server:
        (tmp_path / "known_hosts").write_text("")
        assert_refused(jetdoctor("check", "--host", server.url, **server.env), "Host key verification failed")
        assert (server.logins(), (tmp_path / "known_hosts").read_text()) == (0, "")


def test_an_alias_made_for_interactive_use_and_a_chatty_login_do_no_harm(tmp_path):
    with serving(tmp_path, settings="ForceCommand echo Welcome; echo note >&2; exec $SSH_ORIGINAL_COMMAND") as server:
        server.config.write_text(server.config.read_text() + "RequestTTY force\nRemoteCommand tmux attach\n")
        assert "mem_total_mib" in report_of("check", "--host", server.url, **server.env)["facts"]
