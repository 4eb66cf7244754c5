#include "api/handles.h"
#include "base/fs.h"
#include "bundle/bundle.h"
#include "profile/file.h"
#include "profile/merge.h"

const char *prof_version(void)
{
    return PROFCTL_VERSION;
}

prof_profile *prof_profile_new(prof_error *err)
{
    prof_profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        fail_memory(err);
    return profile;
}

prof_profile *prof_profile_read(const char *path, prof_error *err)
{
    prof_profile *profile = prof_profile_new(err);
    if (profile && (is_bundle_file(path) ? bundle_read_profile(path, &profile->tree, NULL, err)
                                         : profile_read(path, &profile->tree, err)))
        return profile;
    prof_profile_free(profile);
    return NULL;
}

void prof_profile_free(prof_profile *profile)
{
    if (profile)
        profile_clear(&profile->tree);
    free(profile);
}

bool prof_profile_write(const prof_profile *profile, const char *path, prof_error *err)
{
    struct buf content = {0};
    profile_encode(&profile->tree, 0, &content);
    const bool ok = fs_write(path, &content, FS_DURABLE, err);
    buf_free(&content);
    return ok;
}

bool prof_profile_merge(prof_profile *into, const prof_profile *from, prof_error *err)
{
    const enum overlap overlap = profile_overlap(&from->tree, &into->tree);
    if (overlap == OVERLAP_PARTIAL)
        return fail_invalid(err, "the profiles share some of their runs, which would count twice");
    if (overlap == OVERLAP_COVERS)
        profile_clear(&into->tree);
    return overlap == OVERLAP_WITHIN || profile_merge(&into->tree, &from->tree) || fail_memory(err);
}

void prof_profile_each_function(const prof_profile *profile,
                                bool (*visit)(const prof_function *function, void *context),
                                void *context)
{
    vec_each (target, &profile->tree.targets) {
        vec_each (source, &target->sources) {
            vec_each (function, &source->functions) {
                const prof_function item = {target->name, source->path, function->name,
                                            function_max(function), function_total(function)};
                if (!visit(&item, context))
                    return;
            }
        }
    }
}
