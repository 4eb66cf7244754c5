/*
 * Usage: interleave ROUNDS PROGRAM... [-- ARGUMENT...]
 * Runs the programs in turn, again and again, and prints the mean CPU microseconds of each.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/proc.h"
#include "base/strv.h"

enum { MAX_PROGRAMS = 8 };

int main(int argc, char **argv)
{
    uint64_t rounds = 0, total[MAX_PROGRAMS] = {0};
    char **programs = argv + 2;
    int count = 0;
    while (count < argc - 2 && !str_eq(programs[count], "--"))
        count++;
    if (!count || count > MAX_PROGRAMS || !str_to_u64(argv[1], 10, &rounds) || !rounds) {
        fputs("usage: interleave ROUNDS PROGRAM... [-- ARGUMENT...]\n", stderr);
        return 2;
    }
    int order[MAX_PROGRAMS] = {0, 1, 2, 3, 4, 5, 6, 7};
    char *alone[] = {NULL, NULL};
    char **command = programs[count] ? programs + count : alone;
    for (uint64_t turn = 0; turn < rounds * (uint64_t)count; turn++) {
        const int place = (int)(turn % (uint64_t)count);
        /* Each round is shuffled, so that no program always follows the slowest. */
        const int pick = place + (int)(hash_and_u64(0, turn) % (uint64_t)(count - place));
        const int which = order[pick];
        order[pick] = order[place];
        order[place] = which;
        prof_error err = {.message = "failed"};
        struct proc_result result;
        command[0] = programs[which];
        if (!proc_run(&(struct proc){.argv = command, .quiet = true}, &result, &err) ||
            result.status) {
            fprintf(stderr, "%s: %s\n", command[0], err.message);
            return 1;
        }
        total[which] += result.cpu_us;
    }
    for (int i = 0; i < count; i++)
        printf("%.1f%c", (double)total[i] / (double)rounds, i + 1 < count ? ' ' : '\n');
    return 0;
}
