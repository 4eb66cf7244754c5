# shellcheck shell=bash
# Generated inputs. Each is the same for the same arguments, on any machine and with any awk.

RANDOM_AWK='function pick(n) { seed = (seed * 16807) % 2147483647; return seed % n }
    function word(  id, text) {
        for (id = pick(pick(3000) + 1) + 30; id; id = int(id / 12))
            text = text substr("etaoinshrdlu", id % 12 + 1, 1)
        return text
    }'

# prose LINES SEED
prose() {
    awk -v lines="$1" -v seed="$2" "$RANDOM_AWK"' BEGIN {
        while (lines--) {
            for (left = pick(10) + 3; left; left--)
                printf "%s%s", word(), pick(9) ? " " : ", "
            print word() "."
        }
    }'
}

# access_log LINES SEED
access_log() {
    awk -v lines="$1" -v seed="$2" "$RANDOM_AWK"' BEGIN {
        while (lines--) {
            printf "10.0.%d.%d ", pick(4), pick(200)
            printf "%s ", pick(5) ? "GET" : "POST"
            printf "/%s", word()
            printf "/%s.html ", word()
            printf "%d ", pick(8) ? 200 : 404
            print pick(50000)
        }
    }'
}
