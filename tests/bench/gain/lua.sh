# shellcheck shell=bash disable=SC2034,SC2016
# An interpreter, in C. Trained on sorting and strings; the far task uses objects and coroutines.
SOURCE=lua5.4
UNPACK_OPTIONS=--skip-patches
CONFIGURE=true
MAKE='make -C src lua CC="$CC" MYCFLAGS="-DLUA_USE_POSIX -Dluai_makeseed\(L\)=1"'
CLEAN='rm -f src/*.o src/*.a src/lua'
CODE=src/lua
TRAIN="src/lua '$WORKLOADS/train.lua'"
NEAR='src/lua ../near.lua'
FAR="src/lua '$WORKLOADS/measure.lua'"
inputs() {
    sed 's/{}, 1$/{}, 77/; s/20000/24000/g; s/5000/3000/; s/fib(24)/fib(23)/' \
        "$WORKLOADS/train.lua" >near.lua
}
