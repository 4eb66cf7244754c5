# shellcheck shell=bash
# Shared by the `system` scripts, through which profctl drives apt, pacman and dnf. Each defines one
# function for each verb in docs/package-hooks.md, and decides nothing.
set -euo pipefail
shopt -s nullglob
umask 022

profctl=${BASH_SOURCE[0]%/lib/profctl/*}/bin/profctl

as_root() {
    if [[ $EUID -eq 0 ]]; then "$@"; else sudo -- "$@"; fi
}

die() {
    echo "profctl: $*" >&2
    exit 1
}

# private_hook MANAGER: writes its hook below ./hook, so that the machine needs none of its own.
private_hook() {
    "$profctl" hooks install "$1" --root "$PWD/hook" >/dev/null
}
