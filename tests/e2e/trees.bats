#!/usr/bin/env bats
# What a build under profctl does to the files in a user's folder.
# bats file_tags=sanitize
# shellcheck disable=SC2016,SC2030,SC2031

load common
load compilers

teardown() {
    rm -rf "${shared_memory:-}"
}

# A program of two sources, and its Makefile.
small_tree() {
    echo 'long work(long); int main(void) { return work(9999) == 0; }' >main.c
    echo 'long work(long n) { long s = 0; while (n--) s += n % 7 ? 1 : n / 3; return s; }' >work.c
    cat >Makefile <<'END'
CFLAGS = -O2 -frecord-gcc-switches
prog: main.o work.o ; $(CC) -o $@ $^
%.o: %.c
	@[ $@ != "$(STOP)" ] || { kill -$(SIGNAL) `cat ../pid`; false; }
	$(CC) $(CFLAGS) -c $<
END
}

# The same, with work.c in a bundled library that a stamp file guards.
stamp_tree() {
    small_tree
    mkdir deps && mv work.c deps
    echo 'int last(void) { return 0; }' >last.c
    printf 'libwork.a: work.o ; ar rcs $@ $^\n' >deps/Makefile
    sed -i 's|^CFLAGS|export &|; s|^prog:.*|prog: main.o last.o ; $(CC) -o $@ $^ -Ldeps -lwork|' Makefile
    printf 'main.o: .built\n.built: ; $(MAKE) -C deps && touch $@\n' >>Makefile
}

# stopped SIGNAL OBJECT ARGUMENT...: profctl gets the signal when its build comes to the object.
stopped() {
    run ! env SIGNAL="$1" STOP="$2" sh -c 'echo $$ >../pid; exec profctl "$@"' - "${@:3}"
}

has_profile() {
    grep -qa -e -fprofile-use -e -fprofile-instr-use "$1"
}

compiles() {
    grep -c ' -c ' <<<"$output"
}

@test "a file that the user has put in an output's place is kept" {
    small_tree
    profctl instrument -- cc main.c work.c
    ./a.out
    echo 'int main(void) { return 42; }' | cc -x c -
    profctl optimize -- cc -o prog main.c work.c
    run -42 ./a.out
    profctl instrument -- make
    ./prog
    echo 'long work(long n) { return 0; }' | cc -x c -c -o work.o -
    cp work.o mine
    run -0 profctl optimize -- make
    contains "$output" "work.o was left by a build without profctl"
    cmp work.o mine
}

@test "nothing outside the root is deleted, yet a build folder there is built anew" {
    small_tree
    mkdir ../out ../bin
    echo 'install: prog ; $(CC) -o ../bin/prog main.o work.o' >>Makefile
    echo 'VPATH = ../app' >>Makefile
    local make=(make -C ../out -f ../app/Makefile)
    profctl auto --train ../out/prog -- "${make[@]}"
    has_profile ../out/work.o
    profctl optimize -- "${make[@]}" install
    cp -p ../bin/prog ../installed
    profctl instrument -- "${make[@]}"
    is_instrumented ../out/prog
    cmp ../bin/prog ../installed
    [ ! ../bin/prog -ot ../installed ]
}

@test "an archive keeps its foreign members, also where a stamp file guards it" {
    stamp_tree
    echo 'int secret(void) { return 0; }' | cc -x c -c -o blob.o -
    ar rc deps/libwork.a blob.o
    rm blob.o
    run -0 profctl auto --train ./prog -- make
    contains "$output" "deps/libwork.a(blob.o)"
    equal "$(ar t deps/libwork.a | xargs) $(status_field matched)" "blob.o work.o 1"
    has_profile deps/libwork.a
    run ! is_instrumented prog
}

@test "a mistyped command or target costs nothing" {
    small_tree
    profctl auto --train ./prog -- make
    local before
    before=$(ls -l --full-time && profctl status)
    run -127 profctl instrument -- mkae
    run -2 profctl instrument -- make porg
    run -2 profctl optimize -- make porg
    equal "$(ls -l --full-time && profctl status)" "$before"
    run -0 profctl optimize -- make
    equal "$(compiles)" 0
}

@test "an interrupted optimize goes on, an edit costs one compile, and other flags cost all" {
    small_tree
    profctl instrument -- make
    ./prog
    stopped TERM work.o optimize -- make
    equal "$(status_field state) $(status_field reason)" "ready its last build did not finish"
    run -0 profctl optimize -- make
    equal "$(compiles) $(status_field matched)" "1 1"
    sed -i 's/return s/if (s == 5) __builtin_abort(); &/' work.c
    run -0 profctl optimize -- make
    equal "$(compiles) $(status_field state)" "1 stale"
    contains "$output" "lost: work in work.c"
    run -0 profctl optimize -- make CFLAGS=-O1
    equal "$(compiles)" 2
}

@test "after an interrupted instrument, either it or a plain make can go on" {
    small_tree
    stopped INT work.o instrument -- make
    cp -a . ../copy
    make -C ../copy
    run ! is_instrumented ../copy/prog
    run -0 profctl instrument -- make
    equal "$(compiles)" 1
    ./prog
    equal "$(max_count main)" 1
}

@test "a killed build claims nothing that is made after it" {
    small_tree
    profctl instrument -- make
    ./prog
    stopped KILL work.o optimize -- make
    make
    equal "$(status_field state)" ready
    ar rc mine.a main.o
    ln -s main.o mine.o
    profctl instrument -- make
    is_instrumented prog
    ls mine.a mine.o
    ./prog
    equal "$(max_count main)" 2
}

@test "status tells of a plain make, and optimize mends what it did" {
    small_tree
    profctl auto --train ./prog -- make
    strip prog
    equal "$(status_field state)" optimized
    touch work.c && make
    equal "$(status_field state) $(status_field matched)" "stale null"
    contains "$(profctl status)" "was rebuilt without profctl"
    run -0 profctl optimize -- make
    equal "$(compiles) $(status_field state) $(status_field matched)" "1 optimized 1"
    has_profile work.o
    profctl instrument -- make
    make -B
    equal "$(status_field state)" plain
}

@test "status reads version 1 of the list of outputs" {
    small_tree
    profctl auto --train ./prog -- make
    sed "s|ROOT|$PWD|" "$FIXTURES/outputs-1" >"$PROFCTL_STORE/packages/app/outputs"
    equal "$(status_field reason)" "$PWD/work.o was rebuilt without profctl"
}

@test "outputs that the build strips, renames or copies are made anew" {
    small_tree
    cat >Makefile <<'END'
copy: prog ; cp prog copy
prog: main.c work.o ; $(CC) -O2 -o $@.new $^ && mv $@.new $@
work.o: work.c ; $(CC) -O2 -g -c $< && strip -g $@
END
    profctl auto --train ./copy -- make
    equal "$(status_field matched)" 1
    run ! is_instrumented copy
}

# bats test_tags=families
@test "a library behind a stamp file is instrumented and optimised, at first try and again" {
    stamp_tree
    for _ in first again; do
        profctl auto --train ./prog -- make
        equal "$(status_field matched) $(function_field matched work)" "1 1"
        run ! is_instrumented prog
    done
    profctl auto --train ./prog --bench true -- make
    equal "$(max_count main)" 3
    rm prog && make && ./prog
    equal "$(find "$PROFCTL_STORE" -path '*/aside/*' ! -type d)" ""
}

@test "a guarded shared library is linked again, and a changed source is not guessed at" {
    stamp_tree
    printf 'libwork.so: work.c ; $(CC) $(CFLAGS) -fPIC -shared -o $@ $^\n' >deps/Makefile
    export LD_LIBRARY_PATH=deps
    profctl auto --train ./prog -- make
    has_profile deps/libwork.so
    profctl instrument -- make
    ./prog
    echo 'long work(long n) { return 0; }' >deps/work.c
    run profctl optimize -- make
    contains "$output" "did not make $PWD/deps/libwork.so again"
    ./prog
}

@test "plain make works in a tree with a stamp file after either build is interrupted" {
    stamp_tree
    stopped TERM last.o instrument -- make
    make
    run ! is_instrumented prog
    rm last.o
    profctl instrument -- make
    ./prog
    stopped TERM last.o optimize -- make
    make
    ./prog
    profctl optimize -- make
    equal "$(function_field matched work)" 1
}

@test "a generator behind a stamp file is there when the build, or a later step, needs it" {
    small_tree
    echo 'int main(void) { return 0; }' >tool.c
    cat >>Makefile <<'END'
.built: ; $(CC) tool.c -o tool && touch $@
generate: .built ; ./tool
main.o: | generate
install: prog ; cp tool prog ..
END
    profctl auto --train ./prog -- make
    profctl optimize -- make install
    run ! is_instrumented ../tool
    profctl instrument -- make
    ./prog
}

@test "another target of an earlier build is kept, and built anew when it is asked for" {
    small_tree
    echo 'other: main.c work.c ; $(CC) $^ -o $@' >>Makefile
    profctl auto --train ./prog -- make prog other
    cp -p other ../other
    profctl instrument -- make prog
    profctl instrument -- ./other
    [[ ! other -nt ../other && ! other -ot ../other ]]
    profctl instrument -- make other
    is_instrumented other
}

@test "outputs are set aside in a store on another file system too" {
    [ "$(stat -c %d /dev/shm)" != "$(stat -c %d .)" ] || skip "/dev/shm is the test's own file system"
    stamp_tree
    shared_memory=$(mktemp -d -p /dev/shm)
    export PROFCTL_STORE=$shared_memory
    profctl auto --train ./prog -- make
    local before
    before=$(find . -type f -printf '%p %m %T@\n' | sort)
    run -2 profctl instrument -- make porg
    equal "$(find . -type f -printf '%p %m %T@\n' | sort)" "$before"
    equal "$(status_field matched)" 1
}

@test "auto cleans again where a stamp file guards the whole build" {
    small_tree
    sed -i '1i .built: ; $(MAKE) prog && touch $@' Makefile
    profctl auto --clean 'rm -f .built' --train ./prog -- make
    equal "$(status_field matched)" 1
}

@test "when no compile is seen, auto says so at every try" {
    small_tree
    make
    for _ in 1 2; do
        run -1 profctl auto --train ./prog -- make
        contains "$output" "no compile was seen"
        equal "$(status_field state)" plain
    done
}

@test "an object that was compiled past the wrapper is named" {
    small_tree
    echo "work.o: work.c ; $(command -v cc) -c work.c" >>Makefile
    PROFCTL_CATCH=no run -0 --separate-stderr profctl instrument --json -- make
    equal "$(jq -c .unseen <<<"$output")" '["work.o"]'
    # shellcheck disable=SC2154
    contains "$stderr" "never saw the compile of work.o"
}

@test "two projects in folders named build share nothing; a copy and a moved tree do" {
    mkdir -p one/build two/build
    (cd one && small_tree)
    (cd two && small_tree && echo 'long work(long n) { return n; }' >work.c)
    local build=(cc ../main.c ../work.c)
    (cd one/build && profctl instrument -- "${build[@]}" && ./a.out)
    (cd two/build && run -3 profctl optimize -- "${build[@]}")
    (cd two/build && profctl instrument -- "${build[@]}" && ./a.out && ./a.out)
    equal "$(max_count main build) $(max_count main build@two)" "1 2"
    cp -R one copy && mv two moved
    contains "$(cd copy/build && profctl optimize -- "${build[@]}")" "build: 100.0%"
    is_instrumented one/build/a.out
    contains "$(cd moved/build && profctl optimize -- "${build[@]}")" "build@two: 100.0%"
}

@test "a tree whose log has no digests, as release 1.0 wrote it, is still built anew" {
    small_tree
    profctl auto --train ./prog -- make
    sed -i '/^wrote\t/d; /^made\t/d' "$PROFCTL_STORE"/packages/app/builds/*.log
    profctl instrument -- make
    ./prog
    equal "$(max_count main) $(outcomes)" "2 instrumented"
}

@test "a benchmark that is stopped between two runs leaves the optimised build and no litter" {
    small_tree
    cat >../bench <<'END'
echo >>../runs
case $(wc -l <../runs) in
2) (while kill -0 $$; do :; done; kill "$(cat ../pid)") & ;;
3) exec sleep 5 ;;
esac
END
    stopped none none auto --train ./prog --bench 'exec sh ../bench' -- make
    has_profile prog
    equal "$(echo *) $(ls -A "$TMPDIR")" "Makefile main.c main.o prog work.c work.o "
}
