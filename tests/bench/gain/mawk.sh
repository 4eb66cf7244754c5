# shellcheck shell=bash disable=SC2034,SC2016
# An interpreter, in C. Trained on summing up a log; the far task rewrites and wraps prose.
SOURCE=mawk
CONFIGURE='./configure CFLAGS=-O2'
MAKE='make mawk'
CLEAN='rm -f *.o mawk'
CODE=mawk
TRAIN='./mawk -f ../sum.awk ../train.log'
NEAR='./mawk -f ../sum.awk ../near.log'
FAR='./mawk -f ../wrap.awk ../far.txt'
inputs() {
    access_log 30000 1 >train.log
    access_log 40000 2 >near.log
    prose 10000 3 >far.txt
    cat >sum.awk <<'AWK'
{ hits[$1]++; bytes[$1] += $5; split($3, part, "/"); folders[part[2]]++ }
$4 == 404 && $3 ~ /^\/[a-m]/ { missing++ }
END { for (host in hits) printf "%s %d %.1f\n", host, hits[host], bytes[host] / hits[host]; print missing }
AWK
    cat >wrap.awk <<'AWK'
function capital(word) { return toupper(substr(word, 1, 1)) substr(word, 2) }
{
    gsub(/[,.]/, "")
    for (i = 1; i <= NF; i++) {
        if (length(line) + length($i) > 60) { print line; line = "" }
        line = line " " (index($i, "e") ? capital($i) : $i)
    }
}
AWK
}
