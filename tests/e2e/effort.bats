#!/usr/bin/env bats
# The three efforts, and what `max` checks before it uses link-time optimisation (LTO).

load common
load compilers
load effort

COMPILE='cc -O2 -g -c main.c; cc -O2 -g -c step.c; cc -O2 -g -c greet.c'
LINK="cc $(lto_linker) -o app"
BUILD="$COMPILE; $LINK main.o step.o greet.o"

# bats test_tags=compilers
@test "each effort rebuilds the tree, and only max inlines across files" {
    write_program
    printf 'CFLAGS = -O2 -g\napp: main.o step.o greet.o\n\t%s $^\n' "$LINK" >Makefile
    profctl instrument -- make -s
    expected=$(./app)
    profctl optimize --effort standard -- make -s
    equal "$(command_field effort step.c)" standard
    standard=$(command_field 'added | length' step.c)

    profctl optimize -- make -s
    equal "$(command_field effort step.c) $(command_field effort greet.c)" "high standard"
    [ "$(command_field 'added | length' step.c)" -gt "$standard" ]
    equal "$(status_field effort) $(calls app step) $(./app)" "high 1 $expected"

    echo 'effort = MAX' >"$PROFCTL_CONFIG"
    profctl optimize -- make -s
    equal "$(status_field effort) $(calls app step) $(./app)" "max 0 $expected"
    equal "$(status_field matched) $(has_bytecode ./*.o app)" "1 no"
}

# bats test_tags=families
@test "max gives the same bytes in another folder, from a bundle, and after one file is touched" {
    write_program
    # shellcheck disable=SC2016
    printf 'CFLAGS = -O2 -g -ffile-prefix-map=$(CURDIR)=.\napp: main.o step.o greet.o\n\t%s $^\n' \
        "$LINK" >Makefile
    cp -R . ../elsewhere
    optimize_at max 'make -s'
    cp app ../first
    touch main.c
    profctl optimize --effort max -- sh -ec 'make -s'
    cmp app ../first
    profctl export app -o ../app.profile
    cd ../elsewhere
    PROFCTL_STORE=$PWD/../none profctl optimize --effort max --bundle ../app.profile -- make -s
    cmp app ../first
    equal "$(calls app step)" 0
}

@test "a package's own flags win" {
    write_program
    optimize_at max "cc -O2 -fno-lto -c main.c; cc -O2 -Os -c greet.c
        cc -O2 --param max-inline-insns-auto=7 -c step.c; $LINK main.o step.o greet.o"
    equal "$(command_field effort main.c): $(command_field held_back main.c)" "high: it has -fno-lto"
    equal "$(command_field effort greet.c): $(command_field held_back greet.c)" "standard: it has -Os"
    contains "$(command_field 'added | join(" ")' main.c)" max-inline-insns-auto
    equal "$(command_field 'added | map(select(test("insns-auto"))) | length' step.c)" 0
    equal "$(calls app step)" 1
}

# bats test_tags=families
@test "static libraries keep machine code, and their members still take part in LTO" {
    write_program
    echo 'int unused(void); int never_linked(void) { return unused(); }' >spare.c
    optimize_at max "$COMPILE; cc -O2 -c spare.c; mkdir -p lib; rm -f lib/*
        cp step.o a-member-with-a-long-name.o
        ar rcs lib/libwork.a spare.o greet.o a-member-with-a-long-name.o; ar rcsT lib/thin.a step.o greet.o
        $LINK main.o lib/libwork.a; $LINK-searched main.o -L lib -lwork; $LINK-thin main.o lib/thin.a"
    for program in app app-searched app-thin; do
        equal "$program $(calls $program step) $(./$program | head -n 1)" "$program 0 hello"
    done
    equal "$(has_bytecode lib/libwork.a ./*.o)" no
    contains "$(status_field held_back)" "static libraries keep machine code"
    gcc-12 -fno-lto -o ../outside main.o lib/libwork.a
    equal "$(../outside)" "$(./app)"
}

# bats test_tags=families
@test "one call that compiles and links gets LTO, with its profile" {
    write_program
    optimize_at max "$LINK -O2 main.c -x c step.c -x none greet.c"
    equal "$(command_field effort app) $(calls app step) $(status_field matched)" "max 0 1"
}

# bats test_tags=families
@test "a .c file that is given to the C++ compiler stays C++" {
    write_program
    echo "unsigned step(unsigned x) { return x & 1 ? x * 3 + sizeof 'a' : x / 2 + 7; }" >step.c
    echo 'namespace only { int cxx; }' >>greet.c
    c++ -w -O2 -o plain main.c step.c greet.c
    optimize_at max "c++ -w -O2 -c greet.c; c++ -w -O2 $(lto_linker) -o app main.c step.c greet.o"
    equal "$(./app)" "$(./plain)"
    equal "$(command_field effort app) $(status_field matched)" "max 1"
    equal "$(command_field effort greet.c)" max
}

# bats test_tags=families
@test "--wrap keeps wrapping" {
    write_program
    echo 'unsigned __real_step(unsigned); unsigned __wrap_step(unsigned x) { return __real_step(x) + 1; }' >wrap.c
    build="$COMPILE; cc -O2 -c wrap.c; $LINK main.o step.o greet.o wrap.o -Wl,--wrap=step"
    expected=$(sh -ec "$build" && ./app && rm ./*.o app)
    run -0 optimize_at max "$build"
    contains "$output" "it has --wrap=step"
    equal "$(./app) $(status_field effort)" "$expected high"
}

# bats test_tags=families
@test "a source with top-level assembler or a named section stays out of LTO, and the rest does not" {
    write_program
    cat >>greet.c <<'END'
int old_greet(void) { return 1; }
__asm__(".globl other_name\n.set other_name, old_greet");
END
    cat >entries.c <<'END'
#include <stdio.h>
int first __attribute__((section("entries"))) = 1, second __attribute__((section("entries"))) = 2;
extern int __start_entries[], __stop_entries[], other_name(void);
__attribute__((destructor)) static void count(void) {
    printf("%d entries\n", (int)(__stop_entries - __start_entries) * other_name());
}
END
    optimize_at max "$COMPILE; cc -O2 -c entries.c; $LINK main.o step.o greet.o entries.o"
    contains "$(command_field held_back greet.c)" "top-level assembler"
    contains "$(command_field held_back entries.c)" "names a section"
    equal "$(calls app step) $(./app | tail -n 1)" "0 2 entries"
}

@test "a link that fails with LTO keeps its first output" {
    write_program
    cat >>greet.c <<'END'
int only_asm_knows = 5;
__attribute__((constructor)) static void refer(void) {
    __asm__(".pushsection .data\n.dc.a only_asm_knows\n.popsection");
}
END
    run -0 optimize_at max "$BUILD"
    contains "$output" "the link with LTO failed"
    equal "$(./app | head -n 1) $(status_field effort)" "hello high"
}

@test "lld, which would ignore GCC's bytecode, is given none" {
    need ld.lld
    write_program
    optimize_at max "$COMPILE; cc -fuse-ld=lld -o app main.o step.o greet.o"
    contains "$(command_field held_back app)" "its linker cannot read GCC's bytecode"
    equal "$(./app | head -n 1) $(calls app step)" "hello 1"
}

# bats test_tags=families
@test "a library keeps its exports and their versions, and can be opened with one undefined" {
    write_program
    echo 'int missing(void); int rarely(void) { return missing(); }' >>greet.c
    echo 'V1 { global: greet; rarely; run; local: *; };' >versions
    sed -i 's/int main(void)/int run(void)/; s/^}$/    return 0;\n}/' main.c
    echo '#include <dlfcn.h>
int main(void) { return ((int (*)(void))dlsym(dlopen("./lib.so", RTLD_LAZY), "run"))(); }' >host.c
    build="cc -O2 -fPIC -c main.c step.c greet.c; cc $(lto_linker) -O2 -o app host.c
        cc $(lto_linker) -shared -o lib.so main.o step.o greet.o -Wl,--version-script=versions,-z,lazy,-soname,lib.so"
    exports() { nm -D --defined-only lib.so | cut -d ' ' -f 2-; }
    expected=$(sh -ec "$build" && exports && ./app && rm ./*.o app lib.so)
    optimize_at max "$build"
    equal "$(command_field effort lib.so)" max
    equal "$(exports && ./app)" "$expected"
}

@test "a link whose exports LTO changes is not kept" {
    write_program
    cat >>greet.c <<'END'
static void __attribute__((unused)) spare(void) {}
void define_label(void) { __asm__(".globl label\nlabel:"); }
END
    build="$BUILD -Wl,--export-dynamic-symbol=label"
    optimize_at max "$build"
    equal "$(command_field held_back app)" "LTO changed the export label"
    contains "$(nm -D app)" label
}

@test "an object that the build changes is linked as it is" {
    write_program
    echo 'unsigned step(unsigned x) { return 0; }' >zero.c
    optimize_at max "$COMPILE; cc -O2 -c zero.c; objcopy --redefine-sym step=spare step.o
        $LINK main.o step.o greet.o zero.o"
    equal "$(command_field effort app) $(./app | tail -n 1)" "max 0"
}

# bats test_tags=families
@test "C++ keeps its exceptions, virtual calls and order of initialisation under max" {
    cat >shape.h <<'END'
#include <iostream>
namespace shapes { struct Shape { virtual int sides(int) const = 0; }; const Shape &square(); }
END
    cat >shape.cc <<'END'
#include "shape.h"
static int noted = (std::cout << "shape ", 0);
namespace { struct Square : shapes::Shape { int sides(int n) const { if (n == 99999) throw n; return 4; } }; }
const shapes::Shape &shapes::square() { static Square one; return one; }
END
    cat >main.cc <<'END'
#include "shape.h"
static int noted = (std::cout << "main ", 0);
int main() {
    int sum = 0;
    try { for (int i = 0;; i++) sum += shapes::square().sides(i); } catch (int) { std::cout << sum; }
}
END
    mkdir out
    optimize_at max "c++ -O2 -c main.cc -o out/main.cc.o; c++ -O2 -c shape.cc -o out/shape.cc.o
        c++ $(lto_linker) -o app out/main.cc.o out/shape.cc.o"
    equal "$(status_field effort) $(status_field held_back) $(./app)" "max null main shape 399996"
    equal "$(calls app _ZN6shapes6squareEv)" 0
}

@test "a compile that fails only at high is done at standard" {
    write_program
    mkdir ../bin
    printf '#!/bin/sh\ncase "$*" in *inline-unit-growth*) echo "error: no" >&2; exit 1;; esac
exec gcc-12 "$@"\n' >../bin/cc
    chmod +x ../bin/cc
    PATH=$PWD/../bin:$PATH optimize_at high "$BUILD"
    equal "$(command_field outcome step.c) $(command_field effort step.c)" "optimized standard"
    contains "$(command_field held_back step.c)" "error: no"
}

@test "an unknown effort is refused before anything is built" {
    run -2 profctl auto --effort most --train true -- touch built
    contains "$output" "standard, high or max"
    [ ! -e built ]
}
