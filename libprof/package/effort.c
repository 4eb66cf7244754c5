#include "package/effort.h"

#include <stdio.h>

#include "base/hash.h"
#include "wrapper/effort/bytecode.h"

/* A compile at `max` has only left bytecode; it is the link that makes use of it. */
static enum effort effort_of_output(const struct logged_call *call)
{
    return call->effort == EFFORT_MAX && !call->binary ? EFFORT_HIGH : call->effort;
}

static bool made_archive(const struct build_log *log)
{
    vec_each (file, &log->made)
        if (str_ends(file->path, ".a"))
            return true;
    return false;
}

static void explain(const struct build_log *log, struct build_result *result)
{
    const struct logged_call *first = NULL;
    size_t count = 0;
    bool has_bytecode = false;
    vec_each (call, &log->calls) {
        has_bytecode |= call->effort == EFFORT_MAX;
        count += call->held_back != NULL;
        /* A link's reason concerns a whole binary. */
        if (call->held_back && (!first || (call->binary && !first->binary)))
            first = call;
    }
    char *const text = result->held_back;
    const size_t size = sizeof result->held_back;
    if (result->limit != EFFORT_NONE && result->effort == result->limit)
        snprintf(text, size, "its training failed at a higher effort");
    else if (first)
        snprintf(text, size, "%.100s%s: %.350s",
                 first->binary        ? path_base(first->binary)
                 : first->sources.len ? first->sources.at->path
                                      : "a partial link",
                 count > 1 ? ", among others" : "", first->held_back);
    else if (has_bytecode && (result->effort != EFFORT_MAX || made_archive(log)))
        snprintf(text, size, "static libraries keep machine code, since they may leave the build");
}

void package_review_effort(struct package *package, const struct build_log *log)
{
    struct build_result result = {.build = package_last_build(package)->number,
                                  .advice = package->result.advice,
                                  .limit = package->result.limit};
    vec_each (call, &log->calls) {
        if (effort_of_output(call) > result.effort)
            result.effort = effort_of_output(call);
        vec_each (file, &call->wrote)
            result.build = hash_and_u64(result.build, file->digest);
    }
    explain(log, &result);
    if (result.build == package->result.build)
        result.measured = package->result.measured;
    package->result = result;
    bytecode_prune(package->dir, log);
}

/* Sets whichever of the two is given. */
static bool amend(struct store *store, const char *name, const struct comparison *measured,
                  const enum effort *limit, prof_error *err)
{
    struct package package;
    if (!store_lock(store, err))
        return false;
    bool ok = package_load(store, name, &package, err);
    if (measured)
        package.result.measured = *measured;
    if (limit)
        package.result.limit = *limit;
    if (ok)
        ok = package_save(&package, err);
    package_clear(&package);
    store_unlock(store);
    return ok;
}

bool package_note_gain(struct store *store, const char *name, const struct comparison *measured,
                       prof_error *err)
{
    return amend(store, name, measured, NULL, err);
}

bool package_limit_effort(struct store *store, const char *name, enum effort limit, prof_error *err)
{
    return amend(store, name, NULL, &limit, err);
}
