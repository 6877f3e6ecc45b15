# The real programs behind the tests of remote targets, the collector script and the playbook.
if ! { [ -x /usr/sbin/sshd ] && command -v ssh && command -v busybox && command -v dash; } >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq openssh-server openssh-client busybox dash
fi
if ! command -v ansible-playbook >/dev/null; then
    python3 -m venv "$work/ansible"
    "$work/ansible/bin/pip" install --quiet ansible-core
    mkdir "$work/ansible/commands"
    ln -s "$work/ansible/bin/ansible-playbook" "$work/ansible/commands/"
    export PATH=$PATH:$work/ansible/commands
fi
