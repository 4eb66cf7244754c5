# shellcheck shell=bash disable=SC2034,SC2016
# A calculator, in C. Trained on series with many digits; the far task loops over small integers.
SOURCE='bc'
PREPARE='find . -type f -exec touch -r configure {} +' # or make would run automake
CONFIGURE='./configure CFLAGS=-O2'
MAKE='make -C lib && make -C bc'
CLEAN='rm -f lib/*.[oa] bc/*.o bc/bc'
CODE=bc/bc
TRAIN='bc/bc -lq ../train.bc'
NEAR='bc/bc -lq ../near.bc'
FAR='bc/bc -q ../far.bc'
inputs() {
    printf 'scale = 250\n4 * a(1); e(1); l(2); s(1); sqrt(2)\nquit\n' >train.bc
    printf 'scale = 220\na(0.7); e(3); l(5); c(2); sqrt(7)\nquit\n' >near.bc
    cat >far.bc <<'END'
define steps(n) {
    auto count
    for (count = 0; n > 1; count++) if (n % 2) n = 3 * n + 1 else n /= 2
    return count
}
for (i = 1; i < 400; i++) longest[steps(i)] = i
obase = 16
for (i = 0; i < 150; i++) longest[i]
quit
END
}
