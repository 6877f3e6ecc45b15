import re
import subprocess
import sys

import pytest

from jetdoctor.cli.parser import COMMANDS
from tests.support.command import assert_refused, environment, jetdoctor
from tests.support.sshd import serving, write_program
from tests.support.terminal import JETDOCTOR, terminal
from tests.support.trees import DEMO_LOG

pytest.importorskip("textual", reason="textual needs Python 3.8.1")


def test_without_a_terminal_it_refuses_and_names_the_commands_that_print():
    assert_refused(jetdoctor("tui", "--demo"), "needs a terminal", "jetdoctor check")


ABSENCES = {"not-installed": ("", "pip install textual"), "python-3.8.0": ("sys.version_info = (3, 8, 0)", "3.8.1")}


@pytest.mark.parametrize(("setup", "words"), ABSENCES.values(), ids=list(ABSENCES))
def test_without_textual_it_says_so(setup, words):
    script = f"import sys, jetdoctor.cli.commands.tui\nsys.modules['textual'] = None\n{setup}\n"
    script += "sys.exit(jetdoctor.cli.main(['tui']))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment())
    assert_refused(done, words, "jetdoctor explain")


def test_no_other_command_imports_textual():
    runs = [["--help"], *([name, "--demo"] for name in ("check", "explain", "fit")), ["rules"]]
    runs += [["explain", "--demo", "--follow"], *([name, "--help"] for name in COMMANDS)]
    script = f"""
import contextlib, sys
from jetdoctor.cli import main
for argv in {runs}:
    with contextlib.suppress(SystemExit):
        assert main(argv) < 2
print([name for name in sys.modules if name.startswith(("textual", "jetdoctor.tui"))])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment())
    assert done.stdout.endswith("\n[]\n"), done.stderr


def test_a_bare_jetdoctor_opens_it_and_q_gives_the_terminal_back():
    with terminal(JETDOCTOR) as window:
        window.sees("1 Diagnosis", "q Quit")
        window.press("q")
        assert window.sees("exit").split() == ["exit", "0"]


BAD = {"no-such-log": ("nope.log", "cannot read nope.log"), "keyboard-as-log": ("-", "nothing is piped in")}


@pytest.mark.parametrize(("log", "words"), BAD.values(), ids=list(BAD))
def test_a_bad_log_is_refused_before_the_screen_opens(log, words):
    with terminal(f"{JETDOCTOR} tui {log} --no-host") as window:
        window.sees(f"jetdoctor: {words}", "exit 2")


def test_a_piped_log_leaves_the_keyboard_working():
    with terminal(f"cat {DEMO_LOG} | {JETDOCTOR} tui - --demo") as window:
        window.sees("✖ error  log")
        window.press("e")
        window.sees("━ stdin", "▶13│✖")
        window.press("C-c")
        window.sees("exit 0")


def test_trying_again_never_takes_the_keyboard_for_the_piped_log():
    with terminal(f"echo text | gzip | {JETDOCTOR} tui - --no-host") as window:
        assert "Press r" not in window.sees("? unread  log")
        window.press("r", "2")
        window.sees("━ stdin", "stdin is compressed")


def test_a_command_reaches_the_clipboard_and_can_be_printed_instead():
    with terminal(f"env -u TMUX {JETDOCTOR} tui --demo") as window:
        window.tmux("set", "set-clipboard", "on")  # tmux now takes OSC 52 as a terminal does
        window.sees("✖ error  log")
        window.press("c")
        window.sees("p Print")
        window.press("Enter")
        window.sees("Copied")
        copied = window.tmux("show-buffer")
        assert "drop_caches" in copied
        window.press("c")
        window.sees("p Print")
        window.press("p")
        window.sees(f"\n{copied}\n", "then press Enter")
        window.press("C-c")
        window.sees("1 Diagnosis")


def test_sixteen_colours_are_enough():
    with terminal(f"TERM=xterm COLORTERM= {JETDOCTOR} tui --demo") as window:
        screen = window.sees("1 error", "▶", styled=True)
    assert not re.search(r"[34]8;[25];", screen)
    assert re.search(r"\b44m", screen)  # the cursor's blue


def test_a_host_that_never_answers_holds_up_neither_keys_nor_the_exit(tmp_path):
    write_program(tmp_path / "ssh", "#!/bin/sh\nexec cat 3>&1 >/dev/null\n")
    command = f"PATH={tmp_path}:$PATH {JETDOCTOR} tui {DEMO_LOG} --host ssh://board --host-timeout 3600"
    with terminal(command) as window:
        window.sees("probing the board")
        for key, words in (("2", "NvMapMemHandleAlloc"), ("3", "Reading the memory"), ("6", "Manual")):
            window.press(key)
            window.sees(words)
        window.press("q")
        window.sees("exit 0")


def test_ssh_gets_the_terminal_to_ask_for_a_passphrase(tmp_path):
    with serving(tmp_path) as server:
        subprocess.run(
            ["ssh-keygen", "-q", "-p", "-a", "1", "-N", "open sesame", "-f", tmp_path / "client_key"], check=True
        )
        with terminal(f"PATH={tmp_path}/bin:$PATH {JETDOCTOR} tui --host {server.url}") as window:
            window.sees("signing in to ssh://board", "Enter passphrase")
            window.press("open sesame", "Enter")
            window.sees("Findings")
            window.press("3")
            window.sees("RAM: ")
        assert server.logins() == 1
