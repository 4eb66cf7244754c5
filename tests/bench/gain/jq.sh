# shellcheck shell=bash disable=SC2034,SC2016
# A shared library in C, with libtool. Trained on filtering and sorting; the far task groups and joins.
SOURCE=jq
PREPARE='autoreconf -i'
CONFIGURE='./configure --disable-maintainer-mode --disable-docs --disable-valgrind --disable-static \
    --without-oniguruma CFLAGS=-O2'
MAKE='make'
CLEAN='rm -f jq libjq.la .libs/*jq* src/*.o src/*.lo src/.libs/*.o'
CODE='.libs/jq .libs/libjq.so'
LIBRARIES=.libs
TRAIN='.libs/jq -c -f ../filter.jq ../train.json'
NEAR='.libs/jq -c -f ../filter.jq ../near.json'
FAR='.libs/jq -f ../group.jq ../far.json'
inputs() {
    json_records 3000 31 >train.json
    json_records 4000 101 >near.json
    json_records 2500 577 >far.json
    echo 'map(select(.n % 3 == 0) | {id, size: (.tags | length)}) | sort_by(.id)' >filter.jq
    echo 'group_by(.tags[0]) | map({tag: .[0].tags[0], sum: (map(.n) | add),
        ids: (map(.id) | join(","))})' >group.jq
}
