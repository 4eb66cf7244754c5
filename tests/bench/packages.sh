# shellcheck shell=bash
# Real packages from Debian's sources. For each NAME: NAME_unpack DIR, and shell commands that build
# shellcheck disable=SC2034
# it (with $CC, $CXX and the extra flags in $X), train it, and run it on other input.

WORKLOADS=$PROJECT/tests/bench/workloads

lua_unpack() {
    debian_source lua5.4 "$1" --skip-patches
}
# shellcheck disable=SC2016
declare -A BUILD_COMMAND=(
    [lua]='make -s -j2 -C src lua CC="$CC" MYCFLAGS="-DLUA_USE_POSIX -Dluai_makeseed\(L\)=1 $X" MYLDFLAGS="$X"'
    [jq]='[ -e Makefile ] || ./configure -q --disable-maintainer-mode --disable-docs --disable-valgrind \
        --without-oniguruma && make -s -j2 CFLAGS="-O2 -w $X"'
    [ninja]='cmake -B b -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF -DCMAKE_CXX_FLAGS="$X" &&
        cmake --build b -j2 --target ninja'
)
declare -A CLEAN_COMMAND=(
    [lua]='rm -f src/*.o src/*.a src/lua'
    [jq]='rm -f jq libjq.la .libs/*jq* src/*.o src/*.lo src/.libs/*.o'
    [ninja]='find b -name "*.o" -delete'
)
declare -A TRAIN_COMMAND=(
    [lua]="src/lua '$WORKLOADS/train.lua'"
    [jq]="LD_LIBRARY_PATH=.libs .libs/jq -c 'map(select(.n % 3 == 0) | {id, size: (.tags | length)}) | sort_by(.id)' ../train.json"
    # Even a dry run makes folders, which would change the next one's counts.
    [ninja]='rm -rf ../train/out && b/ninja -C ../train -n'
)
declare -A MEASURE_COMMAND=(
    [lua]="src/lua '$WORKLOADS/measure.lua'"
    [jq]=".libs/jq 'group_by(.tags[0]) | map({tag: .[0].tags[0], sum: (map(.n) | add), ids: (map(.id) | join(\",\"))})' ../measure.json"
    [ninja]='b/ninja -C ../measure -t commands'
)

# json_records COUNT SEED
json_records() {
    jq -n --argjson count "$1" --argjson seed "$2" '[range($count) | (. * $seed % 9973) as $n |
        {id: "item-\($n)-\(.)", $n, tags: [range($n % 4 + 1) | "t\(($n + .) % 23)"]}]'
}

jq_unpack() {
    debian_source jq "$1"
    (cd "$1" && autoreconf -i >/dev/null 2>&1)
    json_records 3000 31 >train.json
    json_records 4000 577 >measure.json
}

# ninja_manifest DIR LIBRARIES OBJECTS-EACH
ninja_manifest() {
    mkdir -p "$1"
    awk -v libraries="$2" -v objects="$3" 'BEGIN {
        print "flags = -O2\nrule make\n  command = cc $flags $extra $in -o $out\nbuild source: phony"
        for (l = 0; l < libraries; l++) {
            all = ""
            for (o = 0; o < objects; o++) {
                printf "build out/lib%d/../lib%d/part%d.o: make source\n  extra = -DN=%d\n", l, l, o, o
                all = all sprintf(" out/lib%d/part%d.o", l, o)
            }
            printf "build out/lib%d.a: make%s%s\n", l, all, l ? " | out/lib" int(l / 2) ".a" : ""
        }
    }' >"$1/build.ninja"
}

ninja_unpack() {
    debian_source ninja-build "$1"
    ninja_manifest train 40 100
    ninja_manifest measure 300 20
}

# pgo_flags generate|use: PGO by hand with $CC, in the current folder.
pgo_flags() {
    case $1:$("$CC" --version) in
    generate:*clang*) echo "-fprofile-generate=$PWD/raw" ;;
    generate:*) echo -fprofile-generate ;;
    use:*clang*)
        "$("$CC" -print-prog-name=llvm-profdata)" merge --sparse -o hand.profdata raw
        echo "-fprofile-use=$PWD/hand.profdata"
        ;;
    use:*) echo -fprofile-use -fprofile-correction -fprofile-partial-training -Wno-missing-profile ;;
    esac
}
