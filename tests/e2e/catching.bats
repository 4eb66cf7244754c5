#!/usr/bin/env bats
# Compilers are reached however a build calls them, and its other programs notice nothing.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts are quoted, and each test keeps its PATH

load common
load compilers

sources() {
    echo 'int work(int n) { return n + 1; }' >work.c
    echo 'int work(int); int main(void) { int n = 0; while (n < 1000) n = work(n); }' >main.c
    real_cc=$(command -v cc)
}

# cycle BUILD...: `auto` on a build of ./app must count work(), and apply all of the profile.
cycle() {
    profctl auto --train ./app -- "$@"
    equal "$(max_count work) $(status_field matched)" "1000 1"
    run -1 is_instrumented app
}

# runner NAME FLAG...: a program that runs its arguments, if any.
runner() {
    echo 'int execvp(const char *, char **); int main(int n, char **v) { return n > 1 && execvp(v[1], v + 1); }' >../runner.c
    gcc -w ../runner.c -o "../$1" "${@:2}"
}

@test "a compiler is caught by its path, and in a cleared environment" {
    sources
    cycle sh -ec "$real_cc -O2 -c work.c; env -i PATH=/usr/bin:/bin $real_cc -O2 main.c work.o -o app"
}

@test "so it is from static and sanitized programs, from system() and through scripts" {
    need python3
    sources
    runner static -static
    runner sanitized -fsanitize=address
    printf '#!/bin/sh\nexec %s "$@"\n' "$real_cc" >../compile && chmod +x ../compile
    printf 'import os, sys\nos.environ.clear()\nos.putenv("PATH", "/usr/bin")\nsys.exit(os.system(" ".join(sys.argv[1:])))\n' >../clear.py
    local caller n=0
    for caller in "../static $real_cc" '../static ../compile' '../sanitized cc' "python3 ../clear.py $real_cc"; do
        profctl instrument -p "p$((++n))" -- sh -c "$caller main.c work.c -o app"
        ./app
        equal "$caller: $(max_count work "p$n")" "$caller: 1000"
    done
}

@test "SCons is reached, and its cache gets nothing instrumented" {
    need scons
    sources
    echo "CacheDir('cache'); Environment(CCFLAGS='-O2').Program('app', ['main.c', 'work.c'])" >SConstruct
    cycle scons -Q
    run -1 grep -rl gcov .
}

@test "CMake and Meson folders configured earlier are reached, and record the real compiler" {
    need cmake meson ninja
    sources
    printf 'cmake_minimum_required(VERSION 3.10)\nproject(app C)\nadd_executable(app main.c work.c)\n' >CMakeLists.txt
    echo "project('app', 'c')"$'\n'"executable('app', 'main.c', 'work.c')" >meson.build
    cmake -B early >/dev/null && meson setup meson >/dev/null
    profctl auto -p early --train early/app -- cmake --build early
    profctl auto -p meson --train meson/app -- ninja -C meson
    equal "$(max_count work early) $(max_count work meson)" "1000 1000"
    profctl instrument -- cmake -B late
    grep -qx "CMAKE_C_COMPILER:FILEPATH=$real_cc" late/CMakeCache.txt
    equal "$(CC=$real_cc profctl trace record -- sh -c 'echo $CC' 2>/dev/null | head -n 1)" "$real_cc"
}

@test "sccache named by its path serves no mode another's objects" {
    need sccache python3
    sources
    SCCACHE_SERVER_PORT=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    export SCCACHE_SERVER_PORT SCCACHE_DIR=$BATS_TEST_TMPDIR/sccache SCCACHE_IDLE_TIMEOUT=20
    sccache --start-server 3>&-
    local build
    build="$(command -v sccache) $real_cc -O2 -c work.c -o work.o && cc main.c work.o -o app"
    sh -c "$build" && rm work.o app
    cycle sh -c "$build"
    sccache --stop-server
}

@test "a build's own gcc in front of the one that it found runs once a call" {
    sources
    cat >build <<'END'
mkdir -p bin
printf '#!/bin/sh\necho >>calls\nexec %s "$@"\n' "$(command -v cc)" >bin/cc && chmod +x bin/cc
PATH=$PWD/bin:$PATH timeout 20 cc main.c work.c -o app
END
    local setting
    for setting in yes no; do
        rm -f calls app
        PROFCTL_CATCH=$setting profctl instrument -p "$setting" -- sh build
        is_instrumented app
        equal "$(wc -l <calls)" 1
    done
    # The script now names one of the wrapper's links, which outlives the build.
    PATH=$PWD/bin:$PATH timeout 20 cc main.c work.c -o app
    run -1 is_instrumented app
}

@test "a compiler in the tree is the package's own and is left alone, unlike a link to another" {
    sources
    mkdir stage && cp /usr/bin/gcc stage/gcc && ln -s "$real_cc" stage/cc
    profctl instrument -- sh -ec 'stage/cc main.c work.c -o app
        stage/gcc -B"$(dirname "$(gcc -print-prog-name=cc1)")" main.c work.c -o target'
    is_instrumented app
    run -1 is_instrumented target
}

@test "other programs start, print and see what they would without profctl" {
    need valgrind musl-gcc fakeroot
    sources
    runner static -static
    runner address -fsanitize=address
    runner thread -fsanitize=thread
    musl-gcc ../runner.c -o ../musl
    local programs='../address ../thread ../musl'
    if [ "$(uname -m)" = x86_64 ]; then
        echo 'void _exit(int); void _start(void) { _exit(0); }' >../narrow.c
        gcc -m32 -nostdlib ../narrow.c /usr/lib32/libc.so.6 -o ../narrow
        programs+=' ../narrow'
    fi
    cat >others <<END
for program in $programs; do
    \$program; echo \$?; ../static \$program; echo \$?; env -i \$program; echo \$?
done
env -i env; env -i A=1 sh -c env; ldd /bin/sh | cut -d'(' -f1; valgrind -q /bin/true; fakeroot id -u
./script 'a b'; ./missing; echo \$?
END
    printf '#!/bin/sh -e\necho "$0" "$@" "$(cat /proc/$$/comm)"\n' >script && chmod +x script
    sh others >plain 2>&1
    profctl instrument -- sh -c 'cc -c work.c; sh others >ours 2>&1'
    diff plain ours
    # A package manager's shell is running already, so its children are the first to load the catcher.
    profctl hook begin "$BATS_TEST_TMPDIR/stage" --manager portage -p a/b --version 1 --root . --mode instrument
    sh -c 'eval "$(profctl hook env "$BATS_TEST_TMPDIR/stage")"; . ./others; env -i PATH="$PATH" cc -c main.c' >hooked 2>&1
    diff <(sed 's/^others: //' plain) <(sed 's|^sh: \([0-9]*\): ./others: |\1: |' hooked)
    grep -qa gcov main.o
}
