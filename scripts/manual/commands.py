"""The reference of commands and options. It is not argparse's own text, which changes with Python's version."""

from __future__ import annotations

import argparse
import textwrap

from jetdoctor.cli.parser import COMMANDS, command_parser
from jetdoctor.cli.target_options import add_target_options
from scripts.manual.markdown import block, page, prose, table

_INTRODUCTION = """\
Options stand after the command. A bare `jetdoctor` opens the TUI on a terminal, and prints the help otherwise.

| exit status | meaning |
| --- | --- |
| 0 | nothing is wrong |
| 1 | an error or a warning was found; for `fix` and `undo`, a step failed |
| 2 | wrong usage or unreadable input; for `fix` and `undo`, a refusal |
| 3 | the log shows a failure that no rule explains |
| 70 | an internal error; `JETDOCTOR_DEBUG=1` prints its traceback |
| 74 | the output could not be written |
| 130, 141 | Ctrl-C; the reader of the output went away |

`run` returns its command's status."""


def commands_page() -> str:
    targets = argparse.ArgumentParser(add_help=False)
    add_target_options(targets)
    shared = _options(targets)
    blocks = ["# Commands", _INTRODUCTION, "## Targets", "The target is this machine, unless an option names another."]
    blocks.append(table(("option", "meaning"), shared))
    for name in COMMANDS:
        parser = command_parser(name)
        options = _options(parser)
        takes_targets = all(option in options for option in shared)
        own = [option for option in options if not (takes_targets and option in shared)]
        blocks += [
            f"## jetdoctor {name}",
            prose(parser.description or ""),
            block([textwrap.dedent((parser.epilog or "").partition("\n")[2])]),
            table(("argument", "meaning"), own) if own else "",
            "It takes the [target options](#targets)." if takes_targets else "",
        ]
    return page(*blocks)


def _options(parser: argparse.ArgumentParser) -> list[tuple[str, str]]:
    shown = (action for action in parser._actions if action.dest != "help" and action.help != argparse.SUPPRESS)
    return [(f"`{_usage(action)}`", prose((action.help or "") % vars(action))) for action in shown]


def _usage(action: argparse.Action) -> str:
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    if not action.option_strings:
        return {"*": f"[{value}...]", "+": f"{value}...", "...": f"{value}...", "?": f"[{value}]"}.get(
            action.nargs, value
        )
    return ", ".join(action.option_strings) + ("" if action.nargs == 0 else f" {value}")
