# shellcheck shell=bash
# The real packages of `make corpus`, and what they need to build.

if wanted corpus; then
    debian libonig-dev libgmp-dev libapr1-dev libaprutil1-dev libssl-dev autoconf-archive autopoint m4 \
        scons python3-dev python3-pip python3-setuptools python3-wheel
    mapfile -t corpus < <(awk '!/^#/ { print $1 }' "$PROJECT/tests/corpus/packages")
    sources "${corpus[@]}"
fi
