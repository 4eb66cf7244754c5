/* SPDX-License-Identifier: 0BSD */
/* Everything that would bring libgcov's writer into the link. Its value profilers stay. */
#include "gcc.h"

#include <unistd.h>

HIDDEN void *__gcov_kvp_dynamic_pool;
HIDDEN unsigned __gcov_kvp_dynamic_pool_index, __gcov_kvp_dynamic_pool_size;

HIDDEN void __gcov_init(void *unit)
{
    profctl_gcc_adopt(unit);
}

HIDDEN void __gcov_dump(void)
{
    profctl_announce(HOOK_SAVE);
}

HIDDEN pid_t __gcov_fork(void)
{
    return fork();
}

static void nothing(void)
{
}

/* The core has its own destructor, saves only what is new, and merges by its own rules. */
HIDDEN __attribute__((alias("nothing"))) void __gcov_exit(void), __gcov_reset(void),
    __gcov_merge_add(void), __gcov_merge_ior(void), __gcov_merge_topn(void),
    __gcov_merge_time_profile(void);
