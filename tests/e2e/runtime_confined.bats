#!/usr/bin/env bats
# A confined program behaves as the plain one does, and what can be saved safely is saved.

load common
load compilers
load runtime

# The program as ./confined and, not instrumented, as ./plain.
build_both() {
    # Compilers with a sysroot of their own do not look for the system's libraries.
    local library flags='-idirafter /usr/include -pthread'
    library=$(gcc -print-file-name=libseccomp.so)
    [ -e "$library" ] || unavailable "libseccomp is missing; run 'make setup check'"
    flags+=" $library -Wl,--allow-shlib-undefined"
    # shellcheck disable=SC2086
    cc -O2 -o plain confined.c work.c $flags
    instrumented "cc -O2 -o confined confined.c work.c $flags"
}

# alike SCENE [PREFIX...]: both programs print, write and end the same.
alike() {
    local program seen=()
    for program in plain confined; do
        run "${@:2}" "./$program" "$1"
        seen+=("$1 $status $output $(cat data 2>/dev/null || true)")
        rm -f data
    done
    equal "${seen[1]}" "${seen[0]}"
    equal "$status" 7
}

# scenes SCENE:CALLS...
scenes() {
    local scene
    for scene; do
        alike "${scene%:*}"
        calls_grew_by "${scene#*:}" "$scene"
    done
}

# bats test_tags=families
@test "a program that forbids itself system calls exits as the plain one does" {
    build_both
    scenes filter-prctl:10 filter-syscall:10 filter-library:10 filter-strict:10 filter-_exit:10 \
        filter-refused:15
}

# bats test_tags=families
@test "a tiny stack, no free descriptor and _exit from a signal handler lose nothing" {
    build_both
    scenes tiny-thread:15 tiny-handler:15 interrupted:15 no-descriptor:15 errno:15
}

@test "a library does not save under the filter of an instrumented host" {
    instrumented 'cc -O2 -fPIC -shared -o libwork.so work.c
        cc -O2 -o confined confined.c ./libwork.so -lseccomp'
    run -7 ./confined filter-prctl
    equal "$(calls)" 10
}

@test "a chroot is left as it was" {
    need_root
    build_both
    mkdir jail
    scenes chroot:10
    equal "$(find jail)" jail
}

@test "PROFCTL_STORE holds as it was at the start, and a missing store is made" {
    build_both
    alike wandering env PROFCTL_STORE=other/store
    equal "$(calls)" 0
    mv other/store/runs/* "$PROFCTL_STORE/runs"
    equal "$(calls)" 15
}

@test "a read-only, full or impossible store changes nothing, even with descriptor 2 reused" {
    need_root
    build_both
    mkdir small
    for mounting in 'ro' 'size=4k,nr_inodes=3' 'size=4k'; do
        # shellcheck disable=SC2016
        alike reused-stderr env PROFCTL_STORE=small unshare --mount sh -ec \
            'mount -t tmpfs -o "$0" none small; cp /bin/sh small 2>/dev/null || true; exec "$@"' \
            "$mounting"
    done
    alike reused-stderr env PROFCTL_STORE=/dev/null/store
    alike reused-stderr env PROFCTL_STORE="$(printf '%05000d' 0)"
    equal "$(calls)" 0
    scenes reused-stderr:15
}

@test "in a shared store, two users' runs count, and so does one that drops its privileges" {
    go_public
    build_both
    umask 077
    run -7 as_user 61001 ./confined
    run -7 as_user 61002 ./confined
    run -7 ./confined drop
    equal "$(runs)" 3
    equal "$(calls)" 45
    cd "$PROFCTL_STORE/runs"
    equal "$(stat -c '%n %u %a' -- * | xargs)" \
        '0 0 700 61001 61001 700 61002 61002 700 61003 61003 700'
    equal "$(stat -c %a -- */* | sort -u)" 600
}

@test "a user whose folder's name is taken gets one other folder" {
    go_public
    build_both
    as_user 61002 mkdir -m 777 "$PROFCTL_STORE/runs/61001" "$PROFCTL_STORE/runs/61001-1"
    mkdir elsewhere
    as_user 61002 ln -s "$PWD/elsewhere" "$PROFCTL_STORE/runs/0"
    for _ in 1 2; do
        run -7 as_user 61001 ./confined
        run -7 ./confined
    done
    equal "$(calls)" 60
    equal "$(run_files | grep -cE '/(0|61001)-[0-9a-f]{16}/')" 2
    equal "$(run_files | wc -l)" 2
    equal "$(find elsewhere)" elsewhere
}

@test "a setuid program ignores PROFCTL_STORE, and keeps its privileged counts from its caller" {
    go_public
    build_both
    chmod u+s confined
    mkdir -m 777 chosen
    run -7 as_user 61001 env PROFCTL_STORE="$PWD/chosen" ./confined switch
    equal "$(find chosen)" chosen
    equal "$(calls)" 15
    rm -r "$PROFCTL_STORE/runs/0"
    equal "$(calls)" 5
}

@test "under fakeroot, runs go to the real user's folder" {
    need fakeroot
    go_public
    build_both
    run -7 as_user 61001 env TMPDIR=/tmp fakeroot ./confined
    equal "$(ls "$PROFCTL_STORE/runs")" 61001
}
