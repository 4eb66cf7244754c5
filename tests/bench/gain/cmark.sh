# shellcheck shell=bash disable=SC2034,SC2016
# A Markdown converter and its shared library, in C. Trained on making HTML of prose; the far task
# makes LaTeX of the CommonMark specification.
SOURCE=cmark
CONFIGURE='cmake -B b -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O2 -DNDEBUG" -DCMARK_STATIC=OFF \
    -DCMARK_TESTS=OFF -DCMAKE_SKIP_RPATH=ON'
MAKE='make -C b'
CLEAN='find b -name "*.o" -delete'
CODE='b/src/cmark b/src/libcmark.so'
LIBRARIES=b/src
TRAIN='b/src/cmark ../train.md'
NEAR='b/src/cmark ../near.md'
FAR='b/src/cmark -t latex ../far.md'
markdown() {
    prose "$@" | awk 'NR % 3 == 0 { $2 = "*" $2 "*" } NR % 7 == 0 { $3 = "[" $3 "](/" $1 ")" }
        { print (NR % 40 == 0 ? "\n## " : NR % 11 == 0 ? "- " : NR % 6 == 0 ? "\n" : "") $0 }'
}
inputs() {
    markdown 15000 1 >train.md
    markdown 20000 2 >near.md
    cat hand/test/spec.txt{,,} >far.md
}
