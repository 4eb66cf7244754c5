#!/usr/bin/env bats
# What `auto` checks, measures and suggests about efforts and settings.

load common
load compilers
load effort

write_makefile() {
    printf 'CFLAGS = -O2\napp: %s\n\tcc %s -o app $^\n' "$1" "$(lto_linker)" >Makefile
}

@test "type punning across files that LTO exposes makes auto step down, and later builds stay down" {
    echo 'void put(float *to) { *to = 0; }' >put.c
    cat >main.c <<'END'
void put(float *);
__attribute__((noipa)) int pun(int *whole, float *real) { *whole = 1; put(real); return *whole; }
int main(void) {
    int x, wrong = 0;
    for (int i = 0; i < 1000; i++) wrong |= pun(&x, (float *)&x);
    return wrong;
}
END
    write_makefile 'main.o put.o'
    echo 'effort = max' >"$PROFCTL_CONFIG"
    run -0 profctl auto --train ./app -- make -s
    contains "$output" "the training failed at effort max, so stepping down to high"
    ./app
    touch put.c
    profctl optimize -- make -s
    equal "$(status_field effort): $(status_field held_back)" "high: its training failed at a higher effort"
    ./app
    profctl optimize --effort max -- make -s
    run -1 ./app
}

# bats test_tags=families
@test "auto at max runs the training again, and fails if no effort passes it" {
    write_program
    write_makefile 'main.o step.o greet.o'
    profctl auto --effort max --train './app && echo ran >>../ran' -- make -s
    equal "$(wc -l <../ran) $(status_field effort) $(calls app step)" "2 max 0"
    run -1 profctl auto --effort max --train './app && mkdir ../once' -- make -s
    contains "$output" "stepping down to standard"
    contains "$output" "the training fails at every effort"
}

# bats test_tags=families
@test "max is suggested only where small functions are called across files" {
    write_program
    write_makefile 'main.o step.o greet.o'
    run -0 profctl auto --train ./app -- make -s
    contains "$output" "'--effort max' is likely to add much"
    cat step.c >>main.c
    write_makefile 'main.o greet.o'
    profctl auto -p together --train ./app -- make -s -B
    equal "$(status_field 'hints | length' together)" 0
}

@test "a library's exports can be overridden at every effort, until the suggested setting is made" {
    write_program
    cat step.c >>main.c
    sed -i 's/int main(void)/void run(void)/' main.c
    echo 'void run(void); int main(void) { run(); }' >host.c
    echo 'unsigned step(unsigned x) { return 42; }' >override.c
    cc -shared -fPIC -o override.so override.c
    build='cc -O2 -fPIC -c main.c greet.c; cc -shared -o lib.so main.o greet.o; cc -O2 -o app host.c ./lib.so'
    overridden() { LD_PRELOAD=./override.so ./app | tail -n 1; }
    run -0 profctl auto --train ./app -- sh -ec "$build"
    contains "$output" "set 'interposition = no' and train again"
    equal "$(overridden)" 42
    profctl optimize --effort max -- sh -ec "$build"
    equal "$(status_field effort) $(overridden)" "max 42"

    printf '[package direct]\ninterposition = no\n' >"$PROFCTL_CONFIG"
    profctl auto -p direct --train ./app -- sh -ec "$build"
    equal "$(status_field matched direct) $(status_field 'hints | length' direct)" "1 0"
    equal "$(calls lib.so step) $(overridden)" "0 $(./app | tail -n 1)"
}

@test "status shows a gain only for the build that was measured" {
    write_program
    write_makefile 'main.o step.o greet.o'
    profctl auto --train ./app -- make -s
    equal "$(status_field measured)" null
    # The plain build still calls the function.
    echo "bench = ./app && if objdump -d app | grep -q 'call.*<step>'; then sleep 0.05; fi" >"$PROFCTL_CONFIG"
    run -0 profctl auto --effort max --train ./app -- make -s
    figure=$(sed -n 's/^Benchmark: //p' <<<"$output")
    contains "$figure" "% faster"
    contains "$(profctl status app)" "measured: $figure"
    profctl optimize --effort high -- make -s
    equal "$(status_field measured)" null
}
