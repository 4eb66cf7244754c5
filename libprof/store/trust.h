/* The runs_from setting: whose runs count. */
#ifndef STORE_TRUST_H
#define STORE_TRUST_H

#include <stdbool.h>
#include <sys/types.h>

/* `runs_from` lists user names, user IDs, @groups or "all". */
bool user_is_trusted(const char *runs_from, uid_t user);

#endif
