#!/usr/bin/env bats
# The setting require_match in a tree; packagers_evidence.bats has it under package managers.

load common
load compilers

@test "optimize fails if less of the profile applies than is required" {
    echo 'long work(long n) { long s = 0; while (n--) s += n % 7 ? 1 : n / 3; return s; }' >work.c
    echo 'long work(long); int main(void) { return !work(100000); }' >main.c
    profctl instrument -- gcc -O2 main.c work.c -o app
    ./app
    echo 'require_match = 100%' >"$PROFCTL_CONFIG"
    profctl optimize -- gcc -O2 main.c work.c -o app
    echo 'long work(long n) { long s = 1; for (; n > 1; n--) { if (n % 3) s++; if (s > 99) s /= 2; } return s; }' >work.c
    run -1 profctl optimize -- gcc -O2 main.c work.c -o app
    contains "$output" "0.0% of its profile applied and require_match is 100%"
    printf '[package app]\nrequire_match = 0\n' >>"$PROFCTL_CONFIG"
    profctl optimize -- gcc -O2 main.c work.c -o app
}
