# shellcheck shell=bash
# For tests of the efforts; load it after `compilers`.

# A program whose loop calls a small function in another file, and a source that runs once.
write_program() {
    cat >main.c <<'END'
#include <stdio.h>
unsigned step(unsigned);
void greet(void);
int main(void) {
    unsigned x = 1;
    greet();
    for (int i = 0; i < 200000; i++) x = step(x);
    printf("%u\n", x);
}
END
    echo 'unsigned step(unsigned x) { return x & 1 ? x * 3 + 1 : x / 2 + 7; }' >step.c
    printf '#include <stdio.h>\nvoid greet(void) { puts("hello"); }\n' >greet.c
}

# optimize_at EFFORT SCRIPT [TRAINING]: the script must leave ./app, which is trained and rebuilt.
optimize_at() {
    profctl instrument -- sh -ec "$2"
    sh -c "${3:-./app}" >/dev/null
    profctl optimize --effort "$1" -- sh -ec "$2"
}

# command_field FIELD WORD: of the last build's last call that has the word among its arguments.
command_field() {
    profctl show app --commands --json |
        jq -r --arg word "$2" "[.commands[] | select(.arguments | index(\$word))] | last | .$1"
}

# calls BINARY FUNCTION: prints whether the binary calls the function or a clone, as 1 or 0.
calls() {
    objdump -d "$1" | awk -v name="$2" '$0 ~ "(call|bl)[ \t].*<" name "[.@>]" { n = 1 } END { print n + 0 }'
}

# has_bytecode FILE...: prints yes or no.
has_bytecode() {
    if cat "$@" | LC_ALL=C grep -qaE '\.gnu\.lto_|\.llvm\.lto|BC'$'\xc0\xde'; then echo yes; else echo no; fi
}
