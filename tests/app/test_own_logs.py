import os

from tests.support.command import report_of

# Lines of 1000 bytes, as many as asked for, and the failure last.
JOURNALCTL = """#!/bin/sh
case "$*" in *ollama) ;; *) exit ;; esac
while [ "$1" != --lines ]; do shift; done
yes "$(printf %01000d 0)" | head -n "$2"
echo 'Error: listen tcp 127.0.0.1:11434: bind: address already in use'
"""


def test_a_journal_past_the_limit_keeps_its_newest_lines(tmp_path):
    for name, script in (("journalctl", JOURNALCTL), ("dmesg", "#!/bin/sh\n")):
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    report = report_of("explain", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert [finding["id"] for finding in report["findings"]] == ["port-in-use"]
