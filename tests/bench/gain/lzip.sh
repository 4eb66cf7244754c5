# shellcheck shell=bash disable=SC2034,SC2016
# A compressor, in C++. Trained on packing prose and unpacking it; the far task packs a log with the
# fast encoder, which training never ran.
SOURCE=lzip
CONFIGURE='./configure CXX="$CXX" CXXFLAGS=-O2'
MAKE='make'
CLEAN='rm -f *.o lzip'
CODE=lzip
TRAIN='./lzip <../train.txt | ./lzip -d'
NEAR='./lzip -c ../near.txt'
FAR='./lzip -0 -c ../far.log'
inputs() {
    prose 3000 1 >train.txt
    prose 4000 2 >near.txt
    access_log 25000 3 >far.log
}
