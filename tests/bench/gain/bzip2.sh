# shellcheck shell=bash disable=SC2034,SC2016
# A compressor and its shared library, in C. Trained on packing prose and unpacking it; the far task
# packs a log in small blocks.
SOURCE=bzip2
CONFIGURE=true
MAKE='make bzip2 CC="$CC" CFLAGS=-O2'
CLEAN='rm -f *.o *.sho libbz2.so* bzip2'
CODE='bzip2 libbz2.so'
LIBRARIES=.
TRAIN='./bzip2 <../train.txt | ./bzip2 -d'
NEAR='./bzip2 -c ../near.txt'
FAR='./bzip2 -1 -c ../far.log'
inputs() {
    prose 8000 1 >train.txt
    prose 10000 2 >near.txt
    access_log 12000 3 >far.log
}
