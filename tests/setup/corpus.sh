# shellcheck shell=bash
# The real packages of `make corpus`, and what they need to build.

if wanted corpus; then
    debian libonig-dev
    mapfile -t corpus < <(awk '!/^#/ { print $1 }' "$PROJECT/tests/corpus/packages")
    sources "${corpus[@]}"
fi
