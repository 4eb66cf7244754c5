#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# The packaging tools, as helpers and hurried people drive them.

load common
load packagers

use_and_evaluate() {
    install_package
    installed steps 99
    builder profctl evaluate
    equal "$(field state) $(field matched)" "optimized 1"
    profctl doctor "$(package_file)"
}

# bats test_tags=long
@test "makepkg: a build with an AUR helper's shortcuts is repeated from its sources" {
    recipe makepkg steps
    install_hooks makepkg
    build auto --nobuild -C
    build auto -ec --noprep --holdver
    [ ! -e src ]
    use_and_evaluate
}

@test "debian: a build that is resumed with -nc keeps its records, and is repeated from the start" {
    recipe debian steps
    install_hooks debian
    mkdir "$base/broken"
    ln -s /bin/false "$base/broken/dpkg-gensymbols"
    PATH=$base/broken:$PATH run ! build auto
    PROFCTL_MODE=auto builder dpkg-buildpackage -nc -uc -us
    PROFCTL_MODE=auto run -0 builder dpkg-buildpackage -nc -uc -us
    contains "$output" "'apt upgrade' will put its build back"
    is_marked
    use_and_evaluate
    [ ! -e ../steps_1.0-1.dsc ]
    equal "$(field next)" "install the new package"
}

# Debian 12 has neither `makepkg -D` nor dpkg-buildpackage's operand, so these records are made by
# the hook's steps, and a stand-in prints how it is called.
# replayed MANAGER FOLDER ARG...
replayed() {
    mkdir -p image "$2"
    printf '#!/bin/sh\necho "$PWD: $*" >"%s/call"\n' "$base" >"$base/tool"
    chmod 755 "$base/tool"
    local args=("$base/tool" "${@:3}")
    {
        profctl hook begin stage --manager "$1" -p app --mode instrument "dir=$2" "uid=$(id -u)" "${args[@]/#/arg=}"
        (eval "$(profctl hook env stage)" && cc -o image/app "$FIXTURES"/packaging/steps/*.c)
        profctl hook installed stage image
        profctl hook commit stage
        profctl evaluate --force app || true
    } >&2
    cat "$base/call"
}

@test "a rebuild does not enter the folder twice, and unpacks a source package where it was" {
    local ours='--force --holdver' end='--noconfirm --nosign'
    equal "$(replayed makepkg "$PWD/app" -D app -sip build.i --config -e V=1)" \
        "$PWD/app: $ours -s -p build.i --config -e V=1 $end"
    equal "$(replayed makepkg "$PWD/app" -cDapp --dir=app --dir app)" "$PWD/app: $ours -c $end"
    equal "$(replayed debian "$PWD/app-1" -b -a i386 app_1.dsc)" "$PWD: -b -a i386 --pre-clean --no-sign app_1.dsc"
    equal "$(replayed debian "$PWD/app-1" -B -- app-1)" "$PWD/app-1: -B --pre-clean --no-sign"
}

@test "debian: the hook makes debian/rules executable, as dpkg does without it" {
    recipe debian steps
    install_hooks debian
    chmod 644 debian/rules
    builder "$system/etc/dpkg/profctl-rules" build
    [ -x steps ]
}

@test "portage: status names an instrumented library that was preserved" {
    merge() {
        rm -rf image && mkdir -p "image$base/lib"
        profctl hook begin stage --manager portage -p dev-libs/steps --mode "$1" "vdb=$base"
        (eval "$(profctl hook env stage)" && cc -shared -fPIC -o "image$base/lib/$2" "$FIXTURES/packaging/steps/steps.c")
        profctl hook installed stage image
        cp -R "image$base/lib" "$base"
        profctl hook commit stage
    }
    merge instrument libsteps.so.1
    cc -o user "$FIXTURES/packaging/steps/main.c" "$base/lib/libsteps.so.1" && ./user 9
    merge optimize libsteps.so.2
    run -0 profctl status
    contains "$output" "still instrumented: $base/lib/libsteps.so.1"
    contains "$output" "emerge @preserved-rebuild"
    rm "$base/lib/libsteps.so.1"
    contains "$(profctl status)" "next: nothing"
}
