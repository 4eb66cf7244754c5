#!/usr/bin/env bats
# One package, built for two machines.

load common
load compilers
load sharing

# rounds_on MACHINE
rounds_on() {
    profctl show app --json | jq --arg machine "$1" \
        '.functions[] | select(.name == "step" and (.target | contains($machine))) | .max_count'
}

@test "a build trained under qemu-user is cross-rebuilt, and host and target stay apart" {
    need aarch64-linux-gnu-gcc qemu-aarch64
    emulate=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
    cross=(make -s CC=aarch64-linux-gnu-gcc)
    instrument_calc
    ./calc 11
    profctl instrument -- "${cross[@]}" -B
    expected=$(on board "${emulate[@]}" ./calc 5000)
    "${emulate[@]}" ./calc 200
    on board profctl export app -o board.bundle
    profctl import board.bundle
    equal "$(rounds_on aarch64) $(rounds_on "$(uname -m)")" "5200 11"

    profctl export app -o both.bundle
    on farm profctl optimize --bundle both.bundle --clean 'make -s clean' -- "${cross[@]}"
    equal "$(on farm status_field matched) $(on farm outcomes)" "1 optimized plain"
    equal "$("${emulate[@]}" ./calc 5000)" "$expected"
    run ! is_instrumented calc
    readelf -SW main.o | grep -F .text.hot

    profctl export app --format gcda --compiler aarch64-linux-gnu-gcc -o target
    profctl export app --format gcda --compiler cc -o host
    gcov-dump-12 -l target/main.gcda | grep -w 5200
    run -1 grep -w 5200 <(gcov-dump-12 -l host/main.gcda)
}
