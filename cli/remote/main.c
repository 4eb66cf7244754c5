/* profctl-remote: carries an optimised compile through ccache, and to a distcc server. */
#include <stdio.h>

#include "wrapper/farm/remote.h"

int main(int argc, char **argv)
{
    int status = 1;
    prof_error err;
    if (remote_run(argv + (argc > 0), &status, &err))
        return status;
    fprintf(stderr, REMOTE_PROGRAM ": %s\n", err.message);
    return 1;
}
