# A terminal to drive the full-screen view in, and a journald to follow.
if ! { command -v tmux && command -v journalctl; } >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends tmux systemd
fi
