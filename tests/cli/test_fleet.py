import shlex
import socket

import pytest

from tests.support.boards import copy_of_board, inside, install_shell
from tests.support.command import FIXTURES, assert_refused, jetdoctor, report_of
from tests.support.sshd import free_port, serving, write_program

SAMPLE = FIXTURES / "bundles" / "format-1-demo.txt"


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    """A real sshd whose sessions run in the demo board's tree."""
    folder = tmp_path_factory.mktemp("fleet")
    root = install_shell(copy_of_board("demo", folder / "root"), "busybox")
    enter = write_program(folder / "enter", f"#!/bin/sh\nexec {shlex.join(inside(root, 'sh'))}\n")
    with serving(folder / "sshd", settings=f"ForceCommand {enter}") as server:
        yield server, root


def hosts(*urls):
    return [word for url in urls for word in ("--host", url)]


def test_a_board_over_ssh_gives_the_facts_and_findings_of_its_tree(boards):
    server, root = boards
    remote, local = report_of("check", "--host", server.url, **server.env), report_of("check", "--root", root)
    assert (remote["facts"], remote["findings"]) == (local["facts"], local["findings"])


def test_one_table_by_cause_with_progress_and_a_dead_board(boards):
    server, _ = boards
    dead = f"ssh://gone:{free_port()}"
    done = jetdoctor("check", *hosts("ssh://shed", dead, "ssh://barn", "ssh://shed"), **server.env)
    table = " ".join(done.stdout.split())
    assert (done.returncode, done.stdout.split("\n")[0]) == (1, "3 targets: 2 with problems, 1 not diagnosed")
    assert table.count("2 nvmap-alloc-regression") == 1
    assert "ssh://shed, ssh://barn" in table
    assert f"cannot reach {dead}" in table
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["[1/3]", "[2/3]", "[3/3]"]


def test_json_keeps_a_reports_shape_and_a_silent_board_holds_up_nobody(boards):
    server, _ = boards
    with socket.create_server(("127.0.0.1", 0)) as silent:
        stalled = f"ssh://stalled:{silent.getsockname()[1]}"
        fleet = report_of("check", *hosts(stalled, "ssh://shed"), "--host-timeout", "8", **server.env)
    assert (fleet["schema"], fleet["status"], fleet["facts"]) == (1, "problems", {})
    assert [(finding["id"], finding["targets"]) for finding in fleet["findings"]] == [
        ("nvmap-alloc-regression", ["ssh://shed"])
    ]
    assert [skipped["probe"] for skipped in fleet["skipped"]] == [stalled]
    assert [bool(target["report"]) for target in fleet["targets"]] == [False, True]


def test_a_fleet_with_an_unread_target_is_not_healthy(tmp_path):
    (tmp_path / "cut").write_bytes(SAMPLE.read_bytes()[:999])
    arguments = ("check", "--bundle", SAMPLE, "--bundle", "cut", "--ignore", "nvmap-alloc-regression")
    done = jetdoctor(*arguments, "--one-line", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()) == (
        2,
        [f"{SAMPLE} ok: no problem found", "cut failed: the bundle cut is damaged: it is cut short; collect it again"],
    )
    assert report_of(*arguments, cwd=tmp_path)["status"] == "problems"


def test_a_mistake_in_the_options_stops_before_any_login(boards):
    server, _ = boards
    before = server.logins()
    assert_refused(jetdoctor("check", *hosts("ssh://a", "ssh://-b"), **server.env), "ssh://-b")
    assert_refused(jetdoctor("check", *hosts("ssh://a", "ssh://b"), "--ignore", "nope", **server.env), "nope")
    assert_refused(jetdoctor("check", *hosts("ssh://a"), "--host-timeout", "nan", **server.env), "--host-timeout")
    assert_refused(jetdoctor("report", *hosts("ssh://a", "ssh://b"), **server.env), "takes one --host")
    assert server.logins() == before
