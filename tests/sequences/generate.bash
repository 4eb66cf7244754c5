# shellcheck shell=bash disable=SC2016,SC2034
# Writes a small random build, with $RANDOM as its only source of chance.

chance() { ((RANDOM % 100 < $1)); }

# rule TARGET PREREQUISITES COMMAND: `make AT=TARGET SIGNAL=KILL` stops the whole build just there.
rule() {
    printf '%s: %s\n\t$(if $(filter $@,$(AT)),kill -$(SIGNAL) $(VICTIM); false)\n\t%s\n' "$@" >>Makefile
    targets+=("$1")
}

# One source becomes several objects, which differ by a macro, a regenerated header or CPATH.
part_rule() {
    local name=$1 compile="\$(CC) \$(CFLAGS) -DNAME=$1 -c part.c -o $1.o" value=$((RANDOM % 50 + 2))
    case $((RANDOM % 3)) in
    0) rule "$name.o" part.c "$compile -DVALUE=$value" ;;
    1)
        rule "$name.o" part.c "echo '#define VALUE $value' >value.h && $compile -I."
        [ "$name" != one ] || regenerates=true
        ;;
    2)
        mkdir "$name.d" && echo "#define VALUE $value" >"$name.d/value.h"
        rule "$name.o" part.c "CPATH=$name.d $compile"
        ;;
    esac
}

# Sets `linked` and `needed`: how the first part gets into the program, and what make knows of it.
library_rule() {
    linked=one.o needed=one.o
    case $((RANDOM % 7)) in
    0 | 1) rule libone.a one.o 'ar rcs $@ $^' && linked='-L. -lone' needed=libone.a ;;
    2) rule libone.a one.o 'rm -f $@ && ar rcsT $@ $^' && linked=libone.a needed=libone.a ;;
    3) rule added one.o 'ar r vendor.a $^ && echo done >$@' && linked='' needed=added ;;
    4) rule partial.o one.o '$(CC) -r -nostdlib -o $@ $^' && linked=partial.o needed=partial.o ;;
    5)
        rule libone.so one.o '$(CC) -shared -o $@ $^'
        linked="libone.so -Wl,-rpath,." needed=libone.so
        ;;
    esac
    guarded=false
    if chance 30; then
        rule guard '' "\$(MAKE) $needed && touch \$@"
        needed=guard guarded=true
    fi
}

# generate: fills the current folder, and sets `targets`, `guarded` and `regenerates`.
generate() {
    local linked needed after=''
    targets=() regenerates=false
    cat >part.c <<'END'
#ifndef VALUE
#include <value.h>
#endif
int NAME(int n) { int sum = 0; while (n--) sum += n % VALUE ? 1 : VALUE; return sum; }
END
    cat >main.c <<'END'
int printf(const char *, ...), one(int), two(int), vendor(void);
int main(void) { return printf("%d %d %d edition 0\n", one(99), two(99), vendor()) < 0; }
END
    echo 'int vendor(void) { return 7; }' | cc -fno-ident -x c -c -o blob.o -
    ar rc vendor.a blob.o
    printf '%s\n' 'CFLAGS = -O1 -fPIC -frecord-gcc-switches' 'all: prog' \
        'clean: ; rm -f prog prog.new main.o one.o two.o partial.o libone.* guard added' >Makefile
    part_rule one
    part_rule two
    library_rule
    rule main.o main.c '$(CC) $(CFLAGS) -c main.c'
    case $((RANDOM % 5)) in
    0) after='$@ && strip $@' ;;
    1) after='$@.new && mv $@.new $@' ;;
    *) after='$@' ;;
    esac
    if chance 50; then needed="$needed main.o two.o"; else needed="main.o two.o $needed"; fi
    rule prog "$needed" "\$(CC) main.o two.o $linked vendor.a -o $after"
    if chance 15; then echo "all: ../beside/installed
../beside/installed: prog ; \$(CC) main.o two.o $linked vendor.a -o \$@" >>Makefile; fi
}
