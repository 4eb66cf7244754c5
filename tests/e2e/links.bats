#!/usr/bin/env bats
# Links, and starts of programs, that work in a plain build but would not with profctl's flags.
# bats file_tags=sanitize

load common
load compilers

# fragile_sources PATTERN: with such a flag of profctl's, fragile.c needs a symbol that nothing defines.
fragile_sources() {
    mkdir -p ../disguise
    printf '#!/bin/sh\ncase "$*" in *%s*) set -- -DTREATED "$@" ;; esac\nexec "%s" "$@"\n' \
        "$1" "$(command -v cc)" >../disguise/cc
    chmod +x ../disguise/cc
    PATH=$BATS_TEST_TMPDIR/disguise:$PATH
    printf 'int missing(void);\nint fragile(int x) {\n#ifdef TREATED\nx += missing();\n#endif\nreturn x; }\n' >fragile.c
    echo 'int sound(int x) { return x > 3 ? x : 3; }' >sound.c
    echo 'int fragile(int), sound(int); int main(int n, char **v) { return fragile(n) + sound(n) != 4; }' >main.c
}

# outcome_of SOURCE: what became of its last compile.
outcome_of() {
    profctl show app --commands --json |
        jq -r --arg source "$1" '[.commands[] | select(.arguments | index($source))][-1].outcome'
}

# Small enough for GCC to inline, but not with its counters. Nothing else defines it.
inline_sources() {
    {
        echo 'int other(int);'
        echo '__attribute__((unused)) inline int mix(int x) { int sum = x;'
        printf 'if (x > %d) sum += other(sum);\n' 9 18 27 36 45 54 63
        echo 'return sum; }'
        echo 'int user(int x) { return mix(x); }'
    } >user.c
    echo 'int other(int x) { return x + 1; }' >other.c
    echo 'int user(int); int main(void) { return user(10) != 21; }' >main.c
}

@test "an inline function that counters keep from being inlined costs only its own source's profile" {
    inline_sources
    run -0 profctl instrument -- sh -c 'cc -O2 -c user.c && cc -O2 -c other.c && cc main.c user.o other.o'
    contains "$output" "1 of 3 compiles went without profctl's flags"
    contains "$output" "undefined reference to \`mix'"
    ./a.out
    equal "$(outcome_of user.c) $(outcome_of other.c) $(max_count other)" "retried instrumented 1"
}

@test "so it does in a shared library, whose own link passes without it" {
    inline_sources
    profctl instrument -- sh -ec 'cc -O2 -fPIC -c user.c && cc -O2 -fPIC -c other.c
        cc -shared user.o other.o -o parts.so && cc main.c ./parts.so -o first
        cc -O2 -fPIC -shared user.c other.c -o whole.so && cc main.c ./whole.so -o second'
    ./first
    ./second
    equal "$(max_count other)" 1
    contains "$(profctl show app --commands)" "its library lacks the inline function mix"
}

@test "a library that leaves an inline function to its users keeps its counters" {
    inline_sources
    echo 'int mix(int x) { return x + 11; }' >>main.c
    profctl instrument -- sh -ec 'cc -fPIC -c user.c && cc -shared user.o -o user.so && cc main.c ./user.so'
    ./a.out
    equal "$(outcomes) $(max_count user)" "instrumented 1"
}

# bats test_tags=families
@test "an object is found in an archive, thin or not, and under another name" {
    fragile_sources '-fprofile-[gi]'
    local link
    for link in 'ar rc libparts.a fragile.o sound.o && rm fragile.o && cc main.o -L. -lparts' \
        'ar rcT libparts.a sound.o fragile.o && cc main.o -Wl,--whole-archive,libparts.a,--no-whole-archive' \
        'mv fragile.o other.lo && cc -fuse-ld=gold main.o other.lo sound.o'; do
        rm -rf ./*.[ao] "$PROFCTL_STORE"
        profctl instrument -- sh -c "for name in main fragile sound; do cc -c \$name.c; done; $link"
        ./a.out
        equal "$(outcome_of fragile.c) $(max_count sound)" "retried 1"
    done
}

# bats test_tags=families
@test "a link that the profile breaks is mended, and the matched share says so" {
    fragile_sources -fprofile-use
    printf 'a: main.o fragile.o sound.o\n\tcc -o a $^\nb: main.o fragile.o sound.o\n\tcc -o b $^\n' >Makefile
    run -0 profctl auto --train ./a -- make -j2 a b
    ./a
    ./b
    run -1 grep -E '^[^p].*undefined' <<<"$output"
    equal "$(outcome_of fragile.c) $(outcome_of sound.c) $(status_field 'lost[].name')" "retried optimized fragile"
}

# bats test_tags=families
@test "a link whose errors name no object is made plainly" {
    fixture calc
    echo 'ASSERT(SIZEOF(.text) < 4000, "too large")' >size.ld
    profctl instrument -- make LDFLAGS=size.ld
    equal "$(./calc 5000)" 1322892
    run ! is_instrumented calc
    contains "$(profctl show app --commands)" "too large"
}

# bats test_tags=families
@test "a link that fails anyway gives the plain errors, and leaves the objects as they were" {
    fixture calc
    echo 'int missing(void); int broken(void) { return missing(); }' >broken.c
    local link='cc broken.o main.o operations.o libtext.a' build
    build='cc -c broken.c main.c operations.c text.c && ar rc libtext.a text.o'
    sh -c "$build"
    run -1 sh -c "$link"
    local plain=$output
    profctl instrument -- sh -c "$build && cksum *.o *.a >before && ! $link 2>errors && cksum *.o *.a >after"
    equal "$(cat errors)" "$plain"
    cmp before after
    equal "$(outcomes) $(find . -name '*profctl*')" "failed instrumented "
}

# bats test_tags=families
@test "objects that go to the linker itself, or to a compiler that is not caught, lose their counters" {
    fixture calc
    PROFCTL_CATCH=no profctl instrument -- sh -ec "cc -fPIC -c text.c && ld -shared text.o -o libtext.so -lc
        cc -c main.c && cc -c operations.c && ld -r operations.o -o part.o
        cc main.o part.o ./libtext.so -o calc
        cc -c selftest.c && /usr/bin/gcc selftest.o ./libtext.so -o selftest"
    ./selftest
    equal "$(./calc 5000) $(max_count pick)" "1322892 5000"
    equal "$(outcome_of text.c) $(outcome_of selftest.c)" "untouched untouched"
}

@test "C that gfortran links is counted" {
    need gfortran
    echo 'int twice_(const int *x) { return *x * 2; }' >twice.c
    printf 'integer twice\nprint "(i0)", twice(21)\nend\n' >main.f90
    profctl auto --train ./a.out -- sh -c 'gcc -O2 -c twice.c && gfortran -c main.f90 && gfortran main.o twice.o'
    equal "$(./a.out) $(max_count twice_) $(status_field matched)" "42 1 1"
}

# bats test_tags=compilers
@test "functions with a version for each processor start, and are counted" {
    [ "$(uname -m)" = x86_64 ] || skip "the versions are for x86-64"
    cat >clones.c <<'END'
__attribute__((target_clones("avx2", "default"))) static int next(int x) { return x + 1; }
int call_next(int x) { return next(x); }
END
    cat >versions.cc <<'END'
extern "C" int call_next(int);
__attribute__ ((__target__ ("default"))) int one() { return 1; }
__attribute__ ((__target__ ("avx2"))) int one() { return 1; }
int main() { return call_next(one()) != 2; }
END
    profctl auto --train './static && ./dynamic' -- sh -ec 'cc -O2 -fPIC -c clones.c && c++ -O2 -c versions.cc
        cc -static versions.o clones.o -o static
        cc -shared -Wl,-z,now clones.o -o clones.so && cc versions.o ./clones.so -o dynamic'
    ./static
    ./dynamic
    equal "$(max_count call_next) $(outcomes)" "2 optimized plain"
}

# bats test_tags=families
@test "an IFUNC resolver that calls into another source starts, and other programs keep their counters" {
    cat >resolver.c <<'END'
int has_feature(int);
static int slow(void) { return 1; }
static int fast(void) { return 0; }
static int is_fast(void) { return has_feature('}'); }
static int (*choose(void))(void) { return is_fast() ? fast : slow; }
int work(void) __attribute__((ifunc("choose")));
int main(void) { return work(); }
END
    echo 'int has_feature(int feature) { return feature > 1; }' >features.c
    echo 'int main(void) { return 0; }' >other.c
    profctl instrument -- sh -ec 'cc -c features.c && cc -c resolver.c && cc -c other.c
        cc -static resolver.o features.o -o first && cc -static resolver.c features.o -o second
        cc other.o -o other'
    ./first
    ./second
    is_instrumented other
    contains "$(profctl show app --commands)" "an IFUNC resolver in its binary calls into other sources"
}

@test "a program with its own meaning for a name that the runtime uses runs as the plain one does" {
    echo 'int syscall(const int *registers) { return registers[1]; }' >emulator.c
    echo 'int syscall(const int *); int main(void) { return syscall((int[]){1, 0}); }' >first.c
    echo 'int chroot = 0;' >options.c
    echo 'extern int chroot; int main(void) { return chroot; }' >second.c
    run -0 profctl instrument -- sh -c 'cc -c emulator.c && cc first.c emulator.o -o first &&
        cc second.c options.c -o second'
    ./first
    ./second
    contains "$output" "its binary has a symbol 'syscall' of its own"
}

@test "-fpack-struct, which would pack GCC's own records too, is left alone" {
    fixture calc
    profctl instrument -- make CFLAGS=-fpack-struct=2
    equal "$(./calc 5000)" 1322892
    contains "$(profctl show app --commands)" "it has -fpack-struct=2"
}
