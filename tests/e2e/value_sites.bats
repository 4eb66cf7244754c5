#!/usr/bin/env bats
# Value profiles in a source that has changed since it was trained.

load common
load compilers

BUILD='cc -O2 -c work.c main.c && cc -o app work.o main.o'

train_work() {
    cat >work.c <<'END'
#include <string.h>
unsigned divide(unsigned x, unsigned y) { return x / y; }
unsigned rest(unsigned x, unsigned y) { return x % y; }
void copy(char *to, const char *from, size_t n) { memcpy(to, from, n); to[n] = 0; }
static int twice(int x) { return 2 * x; }
int (*volatile chosen)(int) = twice;
int apply(int x) { return chosen(x) + 1; }
END
    cat >main.c <<'END'
#include <stdio.h>
unsigned divide(unsigned, unsigned), rest(unsigned, unsigned);
void copy(char *, const char *, size_t);
int apply(int);
int main(void) {
    char text[16];
    unsigned sum = 0;
    for (int i = 0; i < 10000; i++)
        sum += divide(i, 7) + rest(i, 8) + apply(i), copy(text, "a short text", 4);
    printf("%u %s\n", sum, text);
}
END
    profctl instrument -- sh -c "$BUILD"
    ./app
}

# mnemonics FUNCTION
mnemonics() {
    objdump -d --no-show-raw-insn --disassemble="$1" work.o | awk '/^ +[0-9a-f]+:/ { printf "%s ", $2 }'
}

# bats test_tags=compilers
@test "unchanged functions keep their value profiles in a changed source" {
    train_work
    cc -O2 -c work.c
    plain=$(mnemonics divide)
    profctl optimize -- sh -c "$BUILD"
    is_clang || [ "$(mnemonics divide)" != "$plain" ]
    expected=$(for name in divide rest copy apply; do mnemonics $name; done)
    sed -i '1i int added(int x) { return 100 / x; }' work.c
    profctl optimize -- sh -c "$BUILD"
    equal "$(for name in divide rest copy apply; do mnemonics $name; done)" "$expected"
}

# bats test_tags=compilers
@test "a function with as many value sites, of other kinds, gets its edge counts alone" {
    train_work
    sed -i 's|return x % y;|return x / y / (x + 1) / (y + 2);|' work.c
    profctl optimize -- sh -c "$BUILD"
    equal "$(outcomes)" "optimized plain"
    is_clang || equal "$(status_field matched)" 1
}
