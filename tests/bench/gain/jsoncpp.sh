# shellcheck shell=bash disable=SC2034,SC2016
# A shared library in C++, with CMake. Trained on reading and writing records; the far task has
# arrays of numbers and escaped text, and another writer.
SOURCE=libjsoncpp
CONFIGURE='cmake -B b -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O2 -DNDEBUG" -DCCACHE_EXECUTABLE= \
    -DBUILD_STATIC_LIBS=OFF -DBUILD_OBJECT_LIBS=OFF'
MAKE='make -C b jsontestrunner_exe'
CLEAN='find b -name "*.o" -delete'
CODE='b/bin/jsontestrunner_exe b/lib/libjsoncpp.so'
LIBRARIES=b/lib
TRAIN='b/bin/jsontestrunner_exe ../train.json'
NEAR='b/bin/jsontestrunner_exe ../near.json'
FAR='b/bin/jsontestrunner_exe --json-writer BuiltStyledStreamWriter ../far.json'
inputs() {
    json_records 1500 31 >train.json
    json_records 2000 101 >near.json
    prose 1200 3 | jq -Rn '[inputs | [gsub(", "; "\t\"é"), (split(" ") | map(length * 1000003))]]' >far.json
}
