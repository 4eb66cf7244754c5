# shellcheck shell=bash disable=SC2034,SC2016
# A shared library in C, with libtool. Trained on reading and writing records; the far task has
# arrays of real numbers and escaped text.
SOURCE=jansson
PREPARE='autoreconf -i'
CONFIGURE='./configure --disable-static CFLAGS=-O2'
MAKE='make -C src && make -C test/bin json_process LDFLAGS=' # which has -static
CLEAN='rm -f src/*.l[oa] src/.libs/*.o test/bin/*.o test/bin/json_process'
CODE='src/.libs/libjansson.so test/bin/.libs/json_process'
LIBRARIES=src/.libs
TRAIN='test/bin/.libs/json_process --env <../train.json'
NEAR='test/bin/.libs/json_process --env <../near.json'
FAR='test/bin/.libs/json_process --env <../far.json'
inputs() {
    json_records 3000 31 >train.json
    json_records 4000 101 >near.json
    prose 2000 3 | jq -Rn '[inputs | [gsub(", "; "\t\"é"), (split(" ") | map(length / 8))]]' >far.json
}
