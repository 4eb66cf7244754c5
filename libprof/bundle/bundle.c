/* A bundle in memory. */
#include "bundle/bundle.h"

#include <string.h>

#include "profile/file.h"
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

bool bundle_add_run(struct bundle *bundle, struct buf *data, double weight, prof_error *err)
{
    struct run_summary summary;
    if (!run_file_decode(data->data, data->len, &summary, NULL, err))
        return false;
    if (summary.torn || !summary.origin.sequence)
        return fail_invalid(err, "a run file is damaged");
    if (bundle->runs.len == BUNDLE_MAX_RUN_FILES)
        return fail_invalid(err, "more than %d run files", BUNDLE_MAX_RUN_FILES);
    size_t at = bundle->runs.len;
    while (at && bundle->runs.at[at - 1].origin.id > summary.origin.id)
        at--;
    struct bundle_run *run = vec_insert(&bundle->runs, at);
    if (!run)
        return fail_memory(err);
    *run = (struct bundle_run){summary.origin, weight, *data};
    *data = (struct buf){0};
    return true;
}

void bundle_clear(struct bundle *bundle)
{
    vec_each (run, &bundle->runs)
        buf_free(&run->data);
    vec_free(&bundle->runs);
    buf_free(&bundle->profile);
    free(bundle->package);
    bundle->package = NULL;
}
