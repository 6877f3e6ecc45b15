# The real programs behind the tests of remote targets, the collector script and the playbook.
if ! { [ -x /usr/sbin/sshd ] && command -v ssh && command -v busybox && command -v dash; } >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq openssh-server openssh-client busybox dash
fi
