#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Libraries and services, whose twins run during windows of time.

load common
load compilers
load faults
load twins

build_hosts() {
    build_observer
    ln -s libtally.so.1 libtally.so
    cc -o opener host.c
    cc -o linked host.c -Wl,--no-as-needed -L. -ltally
    cc -o rpath host.c -Wl,--no-as-needed,--disable-new-dtags,-rpath,"$PWD" -L. -ltally
}

# Every way of loading the library, mixed in one process, finds one copy.
all_hosts_get() {
    local host expected=$'library starts\n'"$1 1"$'\n'"$1 2"$'\n'"$1 3"
    for host in opener linked; do
        equal "$(LD_LIBRARY_PATH=. "./$host" libtally.so.1 "$PWD/libtally.so.1" ./libtally.so)" "$expected"
    done
    equal "$(./rpath libtally.so.1 "$PWD/libtally.so.1" ./libtally.so)" "$expected"
}

library_as_it_is() {
    stat -c '%i %a %u %g %y' libtally.so.1
    cksum libtally.so.1
    find . -name '.lib*'
}

# bats test_tags=families
@test "a library counts during a window, however it is loaded, and is then the file that it was" {
    build_hosts
    strip --strip-unneeded libtally.so.1
    chmod 750 libtally.so.1
    before=$(library_as_it_is) attributes=$(stat -c '%a %u %g %y' libtally.so.1)
    all_hosts_get plain
    equal "$(binary_field runs libtally.so.1)" 0

    open_window
    all_hosts_get twin
    [[ $(profctl status app) != *"rebuilt without profctl"* ]]
    equal "$(stat -c '%a %u %g %y' libtally.so.1)" "$attributes"
    cc -o linked host.c -Wl,--no-as-needed -L. -ltally
    close_window
    all_hosts_get plain
    equal "$(library_as_it_is)" "$before"
    equal "$(binary_field runs libtally.so.1) $(max_count tally_copy)" "3 9"
}

@test "a window lasts 1/one_in of an hour, and closes by itself" {
    cp "$FIXTURES"/twin/* .
    profctl instrument --one-in 7200 -- make -s
    before=$(library_as_it_is)
    run -0 profctl training window
    contains "$output" "app: its window is open for 0.5 seconds"
    equal "$(library_as_it_is)" "$before"
}

@test "a library that is upgraded or removed during a window stays so" {
    build_observer
    cp -p libtally.so.1 kept
    open_window
    echo upgraded >new
    mv new libtally.so.1
    close_window
    equal "$(cat libtally.so.1) $(find . -name '.lib*')" "upgraded "
    contains "$(binary_field obstacle libtally.so.1)" "not at that path"

    mv kept libtally.so.1
    open_window
    rm libtally.so.1
    close_window
    equal "$(find . -name '*libtally*')" ""
}

@test "a window that is killed at any step is closed by the next command" {
    build_hosts
    before=$(library_as_it_is)
    is_whole() {
        LD_LIBRARY_PATH=. ./linked libtally.so.1
        profctl training close
        equal "$(library_as_it_is)" "$before"
    }
    local calls='/^(linkat|renameat2?|rename|unlink|unlinkat|fsync)$'
    each_fault "$calls" . signal=KILL true is_whole profctl training window --seconds 0.01
}

@test "stopping, a new build and reset each close a window" {
    build_hosts
    open_window
    profctl training stop app
    all_hosts_get plain
    close_window
    profctl training resume app

    open_window
    all_hosts_get twin
    profctl optimize --force -- make -s
    run ! has_twin libtally.so.1
    close_window
    run ! has_twin libtally.so.1

    profctl instrument --one-in 2 -- make -s
    open_window
    profctl reset app
    all_hosts_get plain
    equal "$(find . -name '.lib*')" ""
}

@test "a library is left alone if that is not safe, and a file in the way is kept" {
    build_hosts
    ln libtally.so.1 second-name
    contains "$(binary_field obstacle libtally.so.1)" "hard links"
    run -1 profctl training window app
    rm second-name
    echo mine >.libtally.so.1.profctl-aside
    run -1 profctl training window app --seconds 0.01
    equal "$(cat .libtally.so.1.profctl-aside)" mine
    all_hosts_get plain
}

@test "a library's twin takes over a new run path, and a damaged one is never put in place" {
    need patchelf
    build_observer LDFLAGS=-Wl,-rpath,/where/it/was/built
    patchelf --set-rpath /installed libtally.so.1
    open_window
    equal "$(patchelf --print-rpath libtally.so.1)" /installed
    close_window
    patchelf --remove-rpath libtally.so.1
    open_window
    equal "$(patchelf --print-rpath libtally.so.1)" ""
    contains "$(./observer)" "library starts"
    close_window

    LC_ALL=C sed -i 's/library starts/patched starts/' libtally.so.1
    contains "$(binary_field obstacle libtally.so.1)" "changed since it was linked"
    run -1 profctl training window app
}

@test "a process that outlasts the window is told of" {
    build_observer
    mkfifo input
    open_window
    ./observer wait <input >/dev/null 2>which 3>&- &
    exec 7>input
    wait_for test -s which
    close_window
    contains "$(cat window.log)" "runs the twin until it ends"
    exec 7>&-
}

@test "a service takes its twin only in a window, and only if it may be restarted" {
    cp "$FIXTURES"/twin/* .
    cat >restart <<'END'
[ ! -e started ] || kill -9 "$(cut -d ' ' -f 1 started)"
rm -f started
./service
until [ -e started ]; do sleep 0.01; done
cut -d ' ' -f 2 started >&2
END
    profctl instrument --one-in 2 -- cc -O2 -o service service.c
    equal "$(copies sh restart)" plain
    contains "$(binary_field obstacle service)" "it is a service"
    run -1 profctl training window app

    printf '[package app]\nrestart = sh restart\n' >"$PROFCTL_CONFIG"
    equal "$(binary_field obstacle service)" null
    open_window
    contains "$(cat started)" twin
    close_window
    contains "$(cat started)" plain
    equal "$(max_count main)" 1

    printf '[package app]\nrestart = false\n' >"$PROFCTL_CONFIG"
    run -1 profctl training window app
    contains "$output" "restart command exited with status 1"
    equal "$(TRIES=3 copies sh restart)" plain
}

@test "a program that an init system starts is a service too, but not its children" {
    build_observer
    equal "$(copies sh -c 'SYSTEMD_EXEC_PID=$$ exec ./observer')" plain
    equal "$(copies env RC_SVCNAME=observer ./observer)" plain
    equal "$(copies env SYSTEMD_EXEC_PID=$$ ./observer)" "plain twin"
}

@test "a window in the first format is closed, and that library can have another" {
    mkdir -p "$PROFCTL_STORE/training" "$PROFCTL_STORE/packages/app"
    cp "$FIXTURES/twin/version-1.so" .libanswer.so.profctl-aside
    objcopy --dump-section .profctl.twin=libanswer.so "$FIXTURES/twin/version-1.so" copy
    sed "s|@DIR@|$PWD|" "$FIXTURES/twin/version-1.journal" >"$PROFCTL_STORE/training/5f6c72f41a0fc720.journal"
    profctl training close
    cmp libanswer.so "$FIXTURES/twin/version-1.so"

    printf 'profctl-package\t1\nphase\tinstrumented\ntwins\t2\t0\nbinary\t%s\tlibrary\t%s\nend\n' \
        45f913c31aa35700 "$PWD/libanswer.so" >"$PROFCTL_STORE/packages/app/record"
    open_window
    is_instrumented libanswer.so
}
