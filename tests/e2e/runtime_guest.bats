#!/usr/bin/env bats
# An instrumented library in a plain program makes no system call after its constructor.

load common
load compilers
load runtime
load faults

# guest_of PROGRAM [FLAG...]: libwork.so, instrumented, and the program, plain.
guest_of() {
    [ -e libwork.so ] ||
        instrumented 'cc -O2 -fPIC -c work.c divide.c && cc -shared -o libwork.so work.o divide.o'
    # Not with `cc`, whose own sysroot may lack libseccomp.
    gcc -O2 -o "$1" "$1.c" "${@:2}" -pthread -ldl
}

# serve [PREFIX...]: starts ./server; see `ask`.
serve() {
    mkfifo requests answers
    "$@" ./server <requests >answers 3>&- &
    server=$!
    end_with_the_test
    exec {requests}>requests {answers}<answers
    ask 0
}

ask() {
    local answer
    echo "$*" >&"$requests"
    read -r -t 60 -u "$answers" answer
    equal "$answer" ok
}

end_server() {
    exec {requests}>&-
    wait "$server"
    started=()
}

# bats test_tags=compilers,sanitize
@test "a host's own filter neither kills it nor loses the library's counts" {
    guest_of confined ./libwork.so -lseccomp
    guest_of host
    for scene in filter-prctl filter-syscall filter-library; do
        run -7 ./confined $scene
        equal "$output" 'done'
        calls_grew_by 15 $scene
    done
    run -7 ./host late-filter
    calls_grew_by 20
    equal "$(max_count divide)" 1
    equal "$(runs)" 5
    equal "$(run_files | wc -l)" 1
}

@test "real file(1), with its filter on and an instrumented zlib, exits as before and is counted" {
    debian_source zlib zlib
    debian_source file file
    (cd zlib && CFLAGS=-O0 ./configure >/dev/null &&
        profctl instrument -p zlib -- make -s "$(sed -n 's/^SHAREDLIBV=//p' Makefile)")
    # Debian builds it without the filter. This version unpacks nothing while the filter is on.
    (cd file && ./configure -q --enable-libseccomp --disable-{shared,bzlib,xzlib,zstdlib,lzlib} \
        --disable-dependency-tracking CFLAGS=-O0 && make -s -C src >/dev/null)
    gzip <work.c >work.gz
    look=(file/src/file -m /usr/lib/file/magic.mgc work.gz)
    expected=$("${look[@]}")
    contains "$expected" 'gzip compressed data'

    run -0 strace -E LD_LIBRARY_PATH=zlib -o log -e trace=seccomp,prctl "${look[@]}"
    equal "$output" "$expected"
    grep -E 'MODE_FILTER.*len=.* = 0$' log
    equal "$(status_field 'binaries[0].runs' zlib)" 1

    run -0 env LD_LIBRARY_PATH=zlib "${look[@]}" --no-sandbox --uncompress
    contains "$output" 'ASCII text (gzip'
    equal "$(max_count inflateEnd zlib)" 1
}

@test "under a filter that is there first, a library only counts, and a flush takes the counts" {
    guest_of host
    guest_of server ./libwork.so
    run -7 ./host filtered load
    run -7 ./host filtered ./host divide 3
    equal "$(run_files)" ''

    serve ./host filtered
    ask 30
    profctl flush app
    calls_grew_by 30
    end_server
    calls_grew_by 0
}

@test "a container's filter, or one that is declared harmless, does not stop a library from saving" {
    need_root
    guest_of host
    PROFCTL_FILTER_IS_HARMLESS=1 run -7 ./host lenient ./host
    calls_grew_by 10
    run -7 unshare --pid --fork --mount-proc ./host lenient /bin/sh -c './host; exit $?'
    calls_grew_by 10
    run -7 unshare --pid --fork --mount-proc ./host lenient /bin/sh -c './host filtered; exit $?'
    calls_grew_by 0
}

# bats test_tags=families
@test "each call counts once across a host's forks, and when it drops its privileges" {
    guest_of endings ./libwork.so
    guest_of host
    for scene in return:20 fork:21 vfork:20 daemon:20 system:20 destructor:28; do
        ./endings "${scene%:*}" | cat
        calls_grew_by "${scene#*:}" "$scene"
    done
    run -7 ./host unseen-child
    calls_grew_by 10
    equal "$(runs)" 7
    need_root
    guest_of confined ./libwork.so -lseccomp
    mkdir jail
    for scene in drop chroot no-descriptor tiny-thread; do
        run -7 ./confined $scene
        calls_grew_by 15 $scene
    done
}

@test "a library that is loaded again and again gives its memory back" {
    guest_of host
    run -7 ./host reload 200
    ((output < 50))
    calls_grew_by 2000
}

@test "hosts that run side by side, while gc folds their table, are counted exactly" {
    guest_of endings ./libwork.so
    cc -O2 -o crowd crowd.c
    printf 'max_store_size = 1K\n' >"$PROFCTL_CONFIG"
    ./crowd 16 600 ./endings fork &
    end_with_the_test
    while kill -0 "${started[0]}" 2>/dev/null; do
        profctl gc >/dev/null 2>&1 || true
    done
    wait "${started[0]}"
    equal "$(runs):$(calls)" 600:12600
}

# bats test_tags=families
@test "flushes that race with a guest, as it counts and saves, keep the total exact" {
    printf 'counters = atomic\n' >"$PROFCTL_CONFIG"
    guest_of server ./libwork.so
    serve
    ask spin 300000
    (for _ in {1..10}; do profctl flush --pid "$server" >/dev/null; done) {requests}>&- &
    end_with_the_test
    for _ in {1..50}; do
        ask fork
    done
    wait "${started[1]}"
    end_server
    # Each child leaves by _exit, which a library cannot see.
    equal "$(runs):$(calls)" 1:300000
}

@test "gc keeps a table that is in use, and folds it once its host has ended" {
    guest_of server ./libwork.so
    serve
    ask 5
    ask fork
    # Later builds would push out the records by which the table is read.
    for version in 1 2 3 4; do
        echo "int version$version;" >>work.c
        instrumented 'cc -O2 -fPIC -shared -o libwork.so work.c'
        run -0 profctl gc
        [[ $output != *leaving* ]]
    done
    ask 9
    end_server
    equal "$(calls)" 14
    profctl gc
    equal "$(calls)" 14
    [ "$(stat -f -c %T .)" = overlayfs ] || equal "$(run_files)" ''
}

@test "on overlayfs, where a mapping holds no lock, gc leaves a table that may be in use" {
    need_root
    guest_of server ./libwork.so
    mkdir layers merged
    # shellcheck disable=SC2016
    unshare --mount bash -ec 'mount -t tmpfs none layers; mkdir layers/{upper,work}
        mount -t overlay -o "lowerdir=$PROFCTL_STORE,upperdir=layers/upper,workdir=layers/work" none merged
        export PROFCTL_STORE=$PWD/merged
        echo "max_store_size = 1K" >"$PROFCTL_CONFIG"
        coproc ./server
        input=${COPROC[1]}
        echo 20 >&"$input"
        read -r -u "${COPROC[0]}"
        profctl gc || true
        exec {input}>&-
        wait
        profctl show app --json >shown'
    equal "$(jq '.functions[] | select(.name == "work").max_count' shown)" 20
}

@test "a table keeps the frequent value among many rare ones, for the compiler" {
    guest_of host
    for round in 1 2 3; do
        # shellcheck disable=SC2046
        run -7 ./host divide $(seq $((round * 100)) $((round * 100 + 20))) $(yes 7 | head -n 300)
    done
    profctl optimize -p app -- cc -O2 -fPIC -c divide.c -fdump-ipa-profile-all
    grep 'Transformation done: div/mod by constant 7' ./*.profile
}

@test "a library that cannot make its table, or finds it damaged, does no harm" {
    guest_of host
    unnoticed() {
        equal "$status:$output" 7:
        run -7 ./host
        [[ $(runs):$(calls) == @(1:10|2:20) ]]
    }
    keep_store
    fill_disk_at_each_change restore_store unnoticed ./host
    restore_store
    run prlimit --fsize=100 ./host
    unnoticed
    truncate -s 700 "$(run_files)"
    run -7 ./host
    equal "$(calls 2>/dev/null)" 10
    run -1 profctl verify
    contains "$output" '.table: '
}

@test "a library whose host never saves leaves a store that is sound, and has no runs" {
    guest_of endings ./libwork.so
    ./endings _exit
    run_files | grep '\.table$'
    equal "$(runs):$(status_field state)" 0:instrumented
    run -3 profctl optimize -p app -- true
    run -3 profctl export app -o bundle
    printf 'max_store_size = 1K\n' >"$PROFCTL_CONFIG"
    run profctl gc
    run profctl gc
    [ "$(stat -f -c %T .)" = overlayfs ] || equal "$(run_files)" ''
    profctl verify
    ./endings
    equal "$(runs):$(calls)" 1:20
}

@test "a table of version 1 still opens" {
    mkdir -p "$PROFCTL_STORE"
    cp -R "$FIXTURES/runtime/table-1/." "$PROFCTL_STORE"
    equal "$(runs):$(calls):$(max_count divide)" 2:20:6
}

@test "a 32-bit guest is counted, and a 32-bit program with 64-bit time survives its filter" {
    need i686-linux-gnu-gcc
    root=$(dirname "$(i686-linux-gnu-gcc -print-file-name=libc.so.6)")
    instrumented 'i686-linux-gnu-gcc -O2 -fPIC -shared -o libwork.so work.c divide.c'
    i686-linux-gnu-gcc -O2 -o endings endings.c ./libwork.so "-Wl,-I,$root/ld-linux.so.2,-rpath,$root"
    ./endings fork
    calls_grew_by 21

    instrumented 'i686-linux-gnu-gcc -O2 -static -D_TIME_BITS=64 -D_FILE_OFFSET_BITS=64 \
        -o time64 filter_only.c work.c'
    count_from_here
    run -7 ./time64
    calls_grew_by 10
}
