# What the tests of fixes run inside their namespaces, and systemd's own check of units.
for program in sudo usermod sysctl nsenter openssl cmake make busybox systemd-analyze; do
    if ! PATH=$PATH:/usr/sbin command -v "$program" >/dev/null; then
        apt-get update -qq
        apt-get install -y -qq sudo passwd procps util-linux openssl cmake make busybox systemd
        break
    fi
done
