# shellcheck shell=bash disable=SC2034,SC2016
# A shared library in C, with libtool. Trained on loading block mappings; the far task loads JSON
# and writes it out again.
SOURCE=libyaml
PREPARE='autoreconf -i'
CONFIGURE='./configure --disable-static CFLAGS=-O2'
MAKE='make -C src && make -C tests run-loader example-reformatter'
CLEAN='rm -f src/*.l[oa] src/.libs/*.o tests/*.o tests/run-loader tests/example-reformatter'
CODE='src/.libs/libyaml-0.so.2 tests/.libs/run-loader tests/.libs/example-reformatter'
LIBRARIES=src/.libs
TRAIN='tests/.libs/run-loader ../train.yaml'
NEAR='tests/.libs/run-loader ../near.yaml'
FAR='tests/.libs/example-reformatter <../far.json'
requests() {
    access_log "$@" | awk '{ printf "- host: %s\n  request:\n    method: %s\n    path: \"%s\"\n", $1, $2, $3
        printf "  answer: [%d, %d] # status, bytes\n", $4, $5 }'
}
inputs() {
    requests 3000 1 >train.yaml
    requests 4000 2 >near.yaml
    json_records 3000 577 >far.json
}
