# shellcheck shell=bash
# A large program for benchmarks.

# generate_program DIR [OBJECTS]: a Makefile and the sources of `program`: main.c and 400 more, each
# of ten functions with loops, branches, a division and an indirect call. `./program [STEP]` runs
# every STEP-th object's code (every tenth unless told) and prints a checksum.
generate_program() {
    mkdir -p "$1"
    awk -v dir="$1" -v objects="${2:-400}" 'BEGIN {
        main = dir "/main.c"
        print "#include <stdio.h>\n#include <stdlib.h>" >main
        for (o = 0; o < objects; o++) {
            file = sprintf("%s/part%03d.c", dir, o)
            for (f = 0; f < 9; f++) {
                printf "unsigned step_%d_%d(unsigned x)\n{\n", o, f >file
                printf "    for (unsigned i = 0; i < x %% 5 + %d; i++) {\n", f + 1 >file
                printf "        if ((x ^ i) & %d)\n            x = x * 33 + %d;\n", f + 1, o >file
                printf "        else if (x > %du)\n            x ^= x >> 3;\n", o * 9973 + f >file
                printf "        else\n            x += i;\n    }\n" >file
                printf "    return %s;\n}\n\n", f ? "x" : "x / (x % 3 + 1)" >file
            }
            printf "unsigned (*steps_%d[])(unsigned) = {", o >file
            for (f = 0; f < 9; f++)
                printf "step_%d_%d, ", o, f >file
            printf "};\n\nunsigned part_%d(unsigned x)\n{\n", o >file
            printf "    for (int i = 0; i < 9; i++)\n        x = steps_%d[i](x);\n", o >file
            printf "    return x;\n}\n" >file
            close(file)
            printf "unsigned part_%d(unsigned);\n", o >main
            parts = parts "part_" o ", "
        }
        print "static unsigned (*const parts[])(unsigned) = {" parts "};" >main
        print "int main(int argc, char **argv)\n{\n    unsigned x = 1;" >main
        print "    for (int i = 0; i < " objects "; i += argc > 1 ? atoi(argv[1]) : 10)" >main
        print "        x = parts[i](x);\n    printf(\"%u\\n\", x);\n}" >main
    }'
    cat >"$1/Makefile" <<'END'
CFLAGS ?= -O2
program: $(patsubst %.c,%.o,$(wildcard *.c))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^
END
}
