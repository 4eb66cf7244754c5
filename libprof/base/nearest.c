#include "base/nearest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LEN = 40, SHORTEST_PART = 3 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped. Letter case does not count. */
static size_t count_edits(const char *a, size_t a_len, const char *b, size_t b_len)
{
    size_t edits[MAX_LEN + 1][MAX_LEN + 1];
    for (size_t i = 0; i <= a_len; i++) {
        for (size_t k = 0; k <= b_len; k++) {
            edits[i][k] = i && k ? least(edits[i - 1][k], edits[i][k - 1]) + 1 : i + k;
            if (i && k)
                edits[i][k] =
                    least(edits[i][k],
                          edits[i - 1][k - 1] + (tolower((unsigned char)a[i - 1]) != b[k - 1]));
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                edits[i][k] = least(edits[i][k], edits[i - 2][k - 2] + 1);
        }
    }
    return edits[a_len][b_len];
}

void nearest_offer(struct nearest *nearest, const char *typed, const char *name)
{
    const size_t len = strnlen(typed, MAX_LEN), letters = len - least(len, strspn(typed, "-"));
    size_t edits = count_edits(typed, len, name, strnlen(name, MAX_LEN));
    if (letters >= SHORTEST_PART && strstr(name, typed))
        edits = least(edits, 2);
    else if (edits > (letters + 1) / 3)
        return;
    if (!*nearest->hint || edits < nearest->edits) {
        nearest->edits = edits;
        snprintf(nearest->hint, sizeof nearest->hint, "; did you mean '%s'?", name);
    }
}
