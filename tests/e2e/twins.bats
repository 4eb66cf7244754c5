#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# instrument --one-in: programs whose instrumented twin takes some of their runs.

load common
load compilers
load twins

# bats test_tags=compilers
@test "about one run in N counts, exactly, and the program's own code is the plain build's" {
    fixture calc
    make -s
    expected=$(./calc 100) plain=$(cat ./*.o | cksum)
    make -s clean
    profctl instrument --one-in 8 -- make -s
    equal "$(cat ./*.o | cksum)" "$plain"
    equal "$(for _ in $(seq 400); do ./calc 100; done | sort -u)" "$expected"
    runs=$(binary_field runs calc)
    [ "$runs" -ge 15 ]
    [ "$runs" -le 100 ]
    equal "$(max_count step)" $((runs * 100))
    equal "$(status_field one_in) $(status_field state)" "8 ready"

    profctl optimize -- make -s
    equal "$(status_field matched) $(./calc 100)" "1 $expected"
    run ! has_twin calc
    equal "$(find "$PROFCTL_STORE" -name twins)" ""
}

# bats test_tags=families
@test "an optimised program stays optimised while its twin trains" {
    fixture calc
    profctl instrument -- make -s
    ./calc
    profctl optimize -- make -s
    optimized=$(cat ./*.o | cksum)
    echo 'one_in = 2' >"$PROFCTL_CONFIG"
    PROFCTL_EFFORT=max run -0 profctl instrument -- make -s
    contains "$output" optimised
    equal "$(cat ./*.o | cksum)" "$optimized"
    repeat ./calc 10
    equal "$(max_count step)" $((1000 + $(binary_field runs calc) * 10))
    [ "$(binary_field runs calc)" -gt 0 ]
    equal "$(status_field matched)" 1
}

# bats test_tags=families
@test "no run can tell: name, file, \$ORIGIN, environment, descriptors and constructors stay" {
    build_observer
    looks_the_same ./observer
    equal "$(./observer | grep -c starts)" 2
    mkdir moved
    mv observer libtally.so.1 moved
    ln -s moved/observer alias
    RUST_BACKTRACE=1 looks_the_same ./alias
    looks_the_same bash -c 'exec -a other moved/observer'
    looks_the_same env -i PROFCTL_STORE="$PROFCTL_STORE" moved/observer
}

@test "a twin is found by pidof, start-stop-daemon and flush, and does not hold up an upgrade" {
    need pidof /usr/sbin/start-stop-daemon
    build_observer
    mkfifo input
    for _ in $(seq "$TRIES"); do
        rm -f which
        ./observer wait <input >/dev/null 2>which 3>&- &
        exec 7>input
        wait_for test -s which
        [ "$(cat which)" = plain ] || break
        exec 7>&-
        wait $!
    done
    equal "$(cat which)" twin
    equal "$(pidof "$PWD/observer")" $!
    /usr/sbin/start-stop-daemon --status --exec "$PWD/observer"
    equal "$(grep -c 'r-xp.*/libc\.so' "/proc/$!/maps")" 1
    contains "$(profctl flush app)" "observer (process $!): flushed"
    equal "$(max_count main)" 1
    cp observer new
    mv new observer
    exec 7>&-
    wait $!
}

@test "a run that gains privileges keeps them, and never takes the twin" {
    need /usr/sbin/setcap
    go_public
    build_observer RUN_PATH="-Wl,-rpath,$PWD"
    looks_the_same as_user 1234 ./observer
    chmod u+s observer
    equal "$(copies as_user 1234 ./observer)" plain
    contains "$(as_user 1234 ./observer)" $'Uid:\t1234\t0'
    contains "$(binary_field obstacle observer)" privileged
    chmod u-s observer
    /usr/sbin/setcap cap_net_raw+ep observer
    equal "$(copies as_user 1234 ./observer)" plain
    contains "$(as_user 1234 ./observer)" $'CapEff:\t0000000000002000'
}

@test "a run under a debugger, valgrind, a filter, a preload or the loader's command stays plain" {
    need gdb valgrind strace
    build_observer
    TRIES=12
    cc -o filtered filtered.c
    equal "$(copies ./filtered ./observer)" plain
    equal "$(copies strace -o /dev/null ./observer)" plain
    equal "$(copies env LD_PRELOAD=libm.so.6 ./observer)" plain
    equal "$(copies "$(readelf -l observer | sed -n 's/.*interpreter: \(.*\)]/\1/p')" ./observer)" plain
    equal "$(TRIES=4 copies valgrind -q --tool=none ./observer)" plain
    equal "$(gdb -nx -batch -ex 'break observe' -ex run -ex run -ex run -ex run -ex run ./observer |
        grep -c '^Breakpoint 1, ')" 5
}

@test "a damaged or stale twin is never run, and status says why" {
    build_observer
    cp observer intact
    read -r offset size < <(readelf -SW observer |
        sed -n 's/.*\.profctl\.twin *PROGBITS *[0-9a-f]* \([0-9a-f]*\) \([0-9a-f]*\).*/0x\1 0x\2/p')
    # Without its beginning, its second half, and its seal.
    for damage in 0:64 $((size / 2)):$((size / 2 - 2000)) $((size - 1048)):1048; do
        cp intact observer
        dd if=/dev/zero of=observer bs=1 conv=notrunc status=none seek=$((offset + ${damage%:*})) \
            count="${damage#*:}"
        equal "$(copies ./observer)" plain
    done
    # A patch of the program, which its twin does not have.
    LC_ALL=C sed '0,/program starts/s//patched starts/' intact >observer
    equal "$(copies ./observer)" plain
    contains "$(./observer)" "patched starts"
    contains "$(binary_field obstacle observer)" "changed since it was linked"
}

# bats test_tags=families
@test "the twin survives stripping and a new run path, with each linker" {
    need ld.gold ld.lld mold patchelf
    for linker in bfd gold lld mold; do
        rm -rf observer libtally.so.1 elsewhere
        build_observer LDFLAGS="-fuse-ld=$linker -Wl,--gc-sections -Wl,-z,now"
        strip --strip-all -R .comment -R .note observer
        looks_the_same ./observer
        mkdir elsewhere
        mv libtally.so.1 elsewhere
        patchelf --set-rpath "$PWD/elsewhere" observer
        looks_the_same ./observer
    done
    patchelf --add-needed libm.so.6 observer
    equal "$(copies ./observer)" plain
}

@test "a run path that the installer took out is gone from the twin too" {
    need cmake
    cp "$FIXTURES"/twin/* .
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(observer C CXX)
add_library(tally SHARED tally.cc)
add_executable(observer observer.c)
target_link_libraries(observer tally)
install(TARGETS observer tally LIBRARY DESTINATION lib)
END
    profctl instrument --one-in 2 -- sh -c 'cmake -B b && cmake --build b'
    cmake --install b --prefix "$PWD/usr" --strip
    echo 'not a library' >b/libtally.so
    LD_LIBRARY_PATH=usr/lib looks_the_same usr/bin/observer
    rm usr/lib/libtally.so
    cp usr/bin/observer b/libtally.so
    equal "$(for _ in $(seq "$TRIES"); do usr/bin/observer 2>&1; done | grep -c 'cannot open shared')" "$TRIES"
}

@test "training stops and resumes without a rebuild; new twins resume it, and reset stops it" {
    build_observer
    profctl training stop app
    equal "$(copies ./observer) $(status_field training)" "plain stopped"
    run -1 profctl training window app
    profctl training resume app
    equal "$(copies ./observer) $(status_field training)" "plain twin on"
    profctl training stop
    touch observer.c
    profctl instrument --one-in 2 -- make -s
    equal "$(copies ./observer)" "plain twin"
    profctl reset app
    equal "$(copies ./observer)" plain
    run -1 profctl training stop app
    contains "$output" "no package 'app'"
}

# bats test_tags=families
@test "twins of objects are found in archives, thin archives, partial links and under LTO" {
    fixture calc
    cat >build <<'END'
set -e
cc $1 -c main.c operations.c
cc $1 -c text.c -o renamed.o
mkdir -p lib
mv renamed.o lib/text-with-a-long-name.o
rm -f lib/*.a
$2 rcs lib/libtext.a lib/text-with-a-long-name.o
$2 rcsT lib/thin.a operations.o
cc $1 -r -o part.o main.o
echo part.o >inputs
cc $1 -o calc @inputs -Wl,--whole-archive,lib/thin.a,--no-whole-archive -L lib -ltext
END
    archiver='ar'
    ! is_clang || archiver=$(cc -print-prog-name=llvm-ar)
    for flags in -O2 "-O2 -flto $(lto_linker)"; do
        rm -rf "$PROFCTL_STORE"
        profctl instrument --one-in 2 -- sh build "$flags" "$archiver"
        repeat ./calc
        equal "$(profctl show app --json | jq -r '[.functions[].source] | unique | join(" ")')" \
            "main.c operations.c text.c"
    done
}

@test "a program that could tell gets no twin, is built as it would be, and the reason is kept" {
    echo 'int main(void) { return 0; }' >ok.c
    cat >early.c <<'END'
static void early(void) {}
__attribute__((used, section(".preinit_array"))) static void (*first)(void) = early;
END
    echo 'const char *maps = "/proc/self/maps";' >maps.c
    echo 'const char *own[] = {"/proc/self/exe", ".symtab"};' >symbols.c
    cat >build <<'END'
cc -O2 -o fit ok.c
cc -O2 -static -o static ok.c
cc -O2 -no-pie -o fixed ok.c
for name in early maps symbols; do cc -O2 -o $name ok.c $name.c; done
END
    sh -e build
    cksum static fixed early maps symbols >plain
    run -0 profctl instrument --one-in 2 -- sh -e build
    contains "$output" "5 binaries have no twin"
    cksum static fixed early maps symbols | diff - plain
    equal "$(status_field 'binaries[].path')" "$PWD/fit"
    for reason in 'static: it is linked statically' 'fixed: it is not position-independent' \
        'early: it has code in .preinit_array' 'maps: it reads /proc/self/maps' \
        'symbols: it reads symbols from its own file'; do
        contains "$(status_field 'without_twin[] | "\(.path): \(.reason)"')" "$reason"
        contains "$(profctl status)" "$reason"
    done

    run -1 profctl instrument -p none --one-in 2 -- cc -static -o static ok.c
    contains "$output" "linked statically"
    equal "$(status_field state none)" skipped
}

@test "errors and warnings are the plain build's, once, and a failure leaves no output" {
    echo 'int lacking(void); int main(void) { int unused; return lacking(); }' >main.c
    run -0 profctl instrument --one-in 2 -- cc -Wall -c main.c
    equal "$(grep -c 'warning: unused' <<<"$output")" 1
    run -1 profctl instrument --one-in 2 -- cc -o main main.o
    equal "$(grep -c 'undefined' <<<"$output")" 1
    equal "$(ls)" $'main.c\nmain.o'
    run -2 profctl instrument --one-in 0 -- true
}

@test "AArch64 programs have twins too" {
    need aarch64-linux-gnu-gcc qemu-aarch64
    fixture calc
    profctl instrument --one-in 2 -- make -s CC=aarch64-linux-gnu-gcc
    repeat qemu-aarch64 -L /usr/aarch64-linux-gnu ./calc 10
    runs=$(binary_field runs calc)
    [ "$runs" -gt 0 ]
    [ "$runs" -lt "$TRIES" ]
    equal "$(max_count step)" $((runs * 10))
}
