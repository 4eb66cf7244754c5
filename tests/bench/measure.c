/* Runs a command, with its output on standard error, and prints what it cost. */
#include <inttypes.h>
#include <stdio.h>

#include "base/proc.h"

int main(int argc, char **argv)
{
    prof_error err = {.message = "usage: measure COMMAND..."};
    struct proc_result result;
    const struct proc proc = {.argv = argv + 1, .out_to_stderr = true};
    if (argc < 2 || !proc_run(&proc, &result, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    printf("%.6f %.6f %" PRIu64 "\n", (double)result.wall_us / 1e6, (double)result.cpu_us / 1e6,
           result.peak_kb);
    return result.status;
}
