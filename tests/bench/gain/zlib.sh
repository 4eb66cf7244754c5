# shellcheck shell=bash disable=SC2034,SC2016
# A shared library in C. Trained on packing prose and unpacking it; the far task packs a log with
# the fastest method, which training never ran.
SOURCE=zlib
CONFIGURE='CFLAGS=-O2 ./configure'
MAKE='make minigzipsh'
CLEAN='rm -f *.o *.lo libz.so* minigzipsh'
CODE='minigzipsh libz.so'
LIBRARIES=.
TRAIN='./minigzipsh <../train.txt | ./minigzipsh -d'
NEAR='./minigzipsh -c ../near.txt'
FAR='./minigzipsh -1 -c ../far.log'
inputs() {
    prose 10000 1 >train.txt
    prose 14000 2 >near.txt
    access_log 50000 3 >far.log
}
