/* The one store that a command works on. */
#include <stdlib.h>

#include "cli.h"
#include "store/store.h"

static struct store store;

static void close_store(void)
{
    store_close(&store);
}

struct store *cli_store(void)
{
    prof_error err;
    if (store.config)
        return &store;
    if (!store_open(&store, cli_common.store, &cli_warner, &err))
        exit(cli_fail(&err));
    atexit(close_store);
    return &store;
}
