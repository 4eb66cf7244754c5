/* A bundle in memory. */
#include "bundle/bundle.h"

#include <string.h>

#include "profile/file.h"
#include "profile/merge.h"
#include "profile/plausible.h"
#include "profile/trim.h"
#include "store/run_file.h"

bool bundle_get_profile(const struct bundle *bundle, struct profile *profile, prof_error *err)
{
    const struct buf *file = &bundle->profile;
    uint64_t total;
    struct profile head = {0};
    const bool is_sound = profile_survey(file->data, file->len, &head, &total, err);
    profile_clear(&head);
    if (!is_sound || !profile_decode(file->data, file->len, profile, err))
        return false;
    profile->epoch = 0;
    return true;
}

bool bundle_set_profile(struct bundle *bundle, const char *package, struct profile *profile,
                        prof_error *err)
{
    char *name = strdup(package);
    free(bundle->package);
    bundle->package = name;
    profile_trim_for_sharing(profile);
    buf_clear(&bundle->profile);
    profile_encode(profile, 0, &bundle->profile);
    return name && !bundle->profile.failed ? profile_is_plausible(profile, err) : fail_memory(err);
}

bool bundle_take_run(struct bundle *bundle, struct bundle_run *run, prof_error *err)
{
    struct run_summary summary;
    if (!run_file_decode(run->data.data, run->data.len, &summary, NULL, err))
        return false;
    if (summary.torn || !summary.origin.sequence)
        return fail_invalid(err, "a run file is damaged");
    if (bundle->runs.len == BUNDLE_MAX_RUN_FILES)
        return fail_invalid(err, "more than %d run files", BUNDLE_MAX_RUN_FILES);
    size_t at;
    BISECT(at, bundle->runs.len, bundle->runs.at[at].origin.id <= summary.origin.id);
    if (!vec_insert(&bundle->runs, at))
        return fail_memory(err);
    run->origin = summary.origin;
    bundle->runs.at[at] = *run;
    *run = (struct bundle_run){0};
    return true;
}

bool bundle_add_run(struct bundle *bundle, struct buf *data, double weight, prof_error *err)
{
    struct bundle_run run = {.weight = weight, .data = *data};
    const bool ok = bundle_take_run(bundle, &run, err);
    *data = run.data;
    return ok;
}

bool bundle_run_list_origins(const struct bundle_run *run, struct profile *into)
{
    return run->members.origins.len ? origins_merge(into, &run->members)
                                    : origin_merge(into, &run->origin);
}

void bundle_run_clear(struct bundle_run *run)
{
    buf_free(&run->data);
    profile_clear(&run->members);
}

void bundle_clear(struct bundle *bundle)
{
    vec_each (run, &bundle->runs)
        bundle_run_clear(run);
    vec_free(&bundle->runs);
    buf_free(&bundle->profile);
    free(bundle->package);
    bundle->package = NULL;
}
