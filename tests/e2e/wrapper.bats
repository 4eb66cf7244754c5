#!/usr/bin/env bats
# The ways in which builds call compilers.
# shellcheck disable=SC2030,SC2031 # each test is meant to keep its PATH to itself

load common
load compilers

SOURCES='main.c operations.c text.c'

# bats test_tags=compilers
@test "several sources, compiled and linked in one call, get the code of separate compiles" {
    fixture calc
    # shellcheck disable=SC2086
    profctl auto --train './calc 5000' -- cc -O2 -s $SOURCES -o calc
    equal "$(status_field matched) $(max_count checksum)" "1 35000"
    mv calc whole
    profctl auto -p apart --train './calc 5000' -- make CFLAGS=-O2 LDFLAGS=-s
    equal "$(machine_code whole)" "$(machine_code calc)"
}

# bats test_tags=families
@test "several sources in one -c call, and nested response files" {
    fixture calc
    echo "-O2 '-DNAME=\"a b\"' @sources" >flags
    echo "-c $SOURCES" >sources
    echo 'main.o operations.o text.o -o calc' >objects
    profctl auto --train ./calc -- sh -c 'cc @flags && cc @objects'
    equal "$(status_field matched)" 1
    equal "$(profctl show app --commands --json | jq -c '.commands[0] | [.arguments, .expanded[2]]')" \
        '[["cc","@flags"],"-DNAME=\"a b\""]'
}

# bats test_tags=compilers
@test "LTO promotes a call to a static function of another file as PGO by hand does, after a move too" {
    export PROFCTL_EFFORT=standard
    fixture calc
    local flags='-O2 -DNDEBUG -flto' link=LDFLAGS=
    if is_clang; then link=LDFLAGS=-fuse-ld=lld; fi
    cp -R . ../hand && cp -R . ../moved
    (cd ../hand && by_hand './calc 5000' "$flags" "$link")
    profctl auto --train './calc 5000' -- make CFLAGS="$flags" "$link" S="$PWD" O="$PWD"
    equal "$(machine_code calc)" "$(machine_code ../hand/calc)"
    cd ../moved
    profctl optimize -p app -- make -j2 CFLAGS="$flags" "$link" S="$PWD" O="$PWD"
    equal "$(machine_code calc)" "$(machine_code ../hand/calc)"
}

@test "an absolute CC is followed, in the environment and as an argument" {
    fixture calc
    CC=$(command -v cc) profctl auto --train ./calc -- make
    equal "$(status_field matched)" 1
    profctl auto -p again --clean 'make clean' --train ./calc -- make CC="$(command -v cc)"
    equal "$(status_field matched again)" 1
}

ccache_cycle() {
    need ccache
    export CCACHE_DIR=$BATS_TEST_TMPDIR/ccache
    fixture calc
    make -s "$@" && make -s clean
    profctl instrument -- make "$@"
    is_instrumented calc
    make -s clean && ccache -z
    profctl instrument -- make "$@"
    hits=$(ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { n += $2 } END { print n }')
    ./calc 5000
    profctl optimize -- make "$@"
    mv calc cached
    make -s clean
    PATH=${PATH#"$PWD/disguise:"} profctl optimize -- make
    cmp calc cached
    equal "$(status_field matched)" 1
}

@test "ccache as a launcher still caches, and never answers for another mode" {
    ccache_cycle CC='ccache cc'
    equal "$hits" 3
}

@test "so does ccache under the compiler's name" {
    mkdir disguise && ln -s "$(command -v ccache)" disguise/cc
    PATH=$PWD/disguise:$PATH
    ccache_cycle
    equal "$hits" 3
}

@test "a ccache that the Makefile names by its path is kept out of the way" {
    need ccache
    export CCACHE_DIR=$BATS_TEST_TMPDIR/ccache
    fixture calc
    echo "override CC = $(command -v ccache) cc" >>Makefile
    make -s && make -s clean
    profctl auto --train ./calc -- make
    equal "$(status_field matched) $(outcomes)" "1 optimized plain"
}

# bats test_tags=families
@test "libtool's PIC and non-PIC objects both get the profile, and configure finds the same" {
    need autoreconf libtoolize
    cp -a "$(libtool_project)/." .
    cp -a . ../plain
    (cd ../plain && ./configure -q)
    profctl auto --train './calc 5000' -- sh -c './configure -q && make'
    cmp config.h ../plain/config.h
    equal "$(grep ^LD= libtool)" "$(grep ^LD= ../plain/libtool)"
    grep -q 'define HAVE_CLEAN_WERROR 1' config.h
    equal "$(status_field matched)" 1
    equal "$(profctl show app --commands --json |
        jq -c '[.commands[] | select(.arguments | index("text.c")) | .outcome]')" '["optimized","optimized"]'
    run -1 grep -qE '__gcov|__llvm_prf' .libs/libcalc.a .libs/libcalc.so .libs/calc
    equal "$(./calc 5000)" 1322892
}

# autoreconf is slow, and its result is the same for every compiler.
libtool_project() {
    local dir=$PROFCTL_BUILD/tests/libtool-project lock
    exec {lock}>"$dir.lock" && flock "$lock"
    if [ ! "$dir/configure" -nt "$FIXTURES/programs/systems/configure.ac" ]; then
        rm -rf "$dir" && mkdir -p "$dir"
        (cd "$dir" && fixture calc && rm Makefile && fixture systems && autoreconf -i >/dev/null 2>&1)
    fi
    echo "$dir"
}

# bats test_tags=families
@test "CMake: the probe's answer is the same, and the folder works without profctl afterwards" {
    need cmake
    fixture calc && fixture systems
    profctl instrument -- cmake -B b
    grep -q '^CLEAN_WERROR:INTERNAL=1' b/CMakeCache.txt
    profctl auto --train 'b/calc 5000' -- cmake --build b
    equal "$(status_field matched)" 1
    profctl optimize -- sh -c 'cmake -B other && cmake --build other'
    grep -q '^CLEAN_WERROR:INTERNAL=1' other/CMakeCache.txt
    cmp b/libparts.a other/libparts.a
    cmake --build b --clean-first
    equal "$(b/calc 5000)" 1322892
}

# bats test_tags=families
@test "Meson, with a shared library" {
    need meson ninja
    fixture calc && fixture systems
    run -0 profctl auto --train 'b/calc 5000' -- sh -c 'meson setup --wipe b 2>/dev/null || meson setup b; ninja -C b'
    equal "$(grep -c 'clean -Werror.*YES' <<<"$output")" 2
    equal "$(status_field matched) $(status_field 'binaries | length')" "1 2"
    equal "$(b/calc 5000)" 1322892
}

# bats test_tags=compilers
@test "a bare Makefile's -Werror probes answer alike in every mode" {
    fixture calc
    cat >probe <<'END'
echo 'int main(void) { return 0; }' >try.c && echo 'int main(void) { int unused; return 0; }' >bad.c
for source in try.c bad.c; do
    cc -Wall -Werror -x c - -o /dev/null <$source; echo $?
    cc -Wall -Werror $source -o try && ./try; echo $?
done 2>/dev/null >>answers
rm -f try try.c bad.c
make
END
    sh probe && make -s clean
    profctl auto --train ./calc -- sh probe
    equal "$(xargs <answers)" "0 0 1 1 0 0 1 1 0 0 1 1"
}

# bats test_tags=families
@test "a probe that links a library instrumented earlier in the build gets the plain answer" {
    fixture calc
    cp selftest.c conftest.c
    profctl instrument -- sh -ec 'cc -c text.c && ar rc libtext.a text.o
        cc conftest.c -L. -ltext -o conftest && ./conftest
        cc -x c - -L. -ltext -o /dev/null <conftest.c
        if cc conftest.c -L. -o conftest; then exit 1; fi'
    equal "$(outcomes)" instrumented
}

# bats test_tags=families
@test "one source with two sets of -D: neither variant harms the other" {
    cat >work.c <<'END'
int NAME(int x) { return x > 2 ? x * 3 : x; }
static __attribute__((noinline)) int inner(int x) { for (int i = 0; i < x; i++) x -= WIDE && i % 3 ? 2 : 1; return x; }
int ENTRY(int x) { return inner(x); }
END
    echo 'int a(int), b(int); int main(int n, char **v) { return a(n * 90) + b(n * 50) == 1234; }' >main.c
    profctl auto --train ./a.out -- sh -c 'cc -O2 -c -DNAME=f -DENTRY=a -DWIDE=1 work.c -o a.o &&
        cc -O2 -c -DNAME=g -DENTRY=b -DWIDE=0 work.c -o b.o && cc main.c a.o b.o'
    equal "$(status_field matched) $(outcomes)" "1 optimized"
}

# bats test_tags=compilers
@test "IFUNC, freestanding code, assembler and a precompiled header build and run" {
    [ "$(uname -m)" = x86_64 ] || skip "the fixture's assembler is for x86-64"
    fixture unusual
    profctl auto --train 'make check' -- make
    make check
    run -0 profctl show app --commands
    contains "$output" "untouched: it has an IFUNC resolver"
    contains "$output" "untouched: it has -ffreestanding"
    equal "$(max_count twice)" 1
}

# bats test_tags=compilers
@test "objects with --coverage of their own still write .gcda files, beside instrumented ones" {
    fixture calc
    profctl instrument -- sh -c 'cc -c --coverage text.c && make LDFLAGS=--coverage'
    ./calc 10
    equal "$(echo ./*.gcda) $(max_count pick)" "./text.gcda 10"
    profctl optimize -- sh -c 'cc -c --coverage text.c && make LDFLAGS=--coverage'
    ./calc 10
}

# bats test_tags=compilers
@test "a package's own PGO cycle works as it does without profctl" {
    fixture calc
    cp -R . ../alone
    export -f by_hand is_clang
    (cd ../alone && by_hand './calc 5000' -O2)
    profctl instrument -- bash -c "by_hand './calc 5000' -O2"
    equal "$(machine_code calc)" "$(machine_code ../alone/calc)"
    run ! is_instrumented calc
}

@test "the user's own .gcda file is neither used nor lost" {
    fixture calc
    echo precious >text.gcda
    profctl auto --train ./calc -- make
    equal "$(cat text.gcda) $(echo ./*.gcda*) $(outcomes)" "precious ./text.gcda optimized plain"
}

@test "a GCC of unknown layout builds the package plainly, and says why" {
    fixture calc
    disguised_compiler 'set -- -U__GNUC__ -D__GNUC__=99 -w "$@"'
    echo 'int main(void) { return 0; }' >a.c
    profctl instrument -- cc a.c
    ./a.out
    run ! is_instrumented a.out
    contains "$(profctl show app --commands)" "the profile layout of GCC 99 is unknown"
}

@test "a compile that fails with the profile is repeated without it, and recorded" {
    fixture calc
    disguised_compiler 'case "$*" in *text.c*-fprofile-use*) echo "internal compiler error" >&2; exit 4 ;; esac'
    run -0 profctl auto --train ./calc -- make
    run -1 grep -qx "internal compiler error" <<<"$output"
    equal "$(outcomes)" "optimized plain retried"
    contains "$(status_field 'lost[].name')" checksum
    ./calc
}

@test "a warning that only the profile provokes does not cost the profile" {
    fixture calc
    disguised_compiler 'case "$*" in *text.c*-fprofile-use*" -w"*) ;;
        *text.c*-fprofile-use*) echo "error: maybe [-Werror=maybe-uninitialized]" >&2; exit 1 ;; esac'
    profctl auto --train ./calc -- make
    equal "$(status_field matched)" 1
}

# bats test_tags=compilers
@test "no path of profctl's reaches an optimised output, and warnings are the plain build's" {
    fixture calc
    echo 'static int idle;' >>text.c
    local flags='CFLAGS=-O2 -g -gsplit-dwarf -Wall'
    make -s "$flags" 2>plain.log && make -s clean
    profctl instrument -- make -s "$flags"
    ./calc
    profctl optimize -- sh -c "make -s '$flags' 2>ours.log"
    contains "$(cat ours.log)" idle
    cmp plain.log ours.log
    run -1 grep -aE "$PROFCTL_STORE|$TMPDIR|$XDG_CACHE_HOME" calc ./*.o ./*.dwo
}
