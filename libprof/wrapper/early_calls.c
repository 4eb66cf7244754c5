#include "wrapper/early_calls.h"

#include <string.h>

#include "base/fs.h"
#include "profile/file.h"
#include "record/units.h"
#include "toolchain/link_inputs.h"

/* Adds those of `names` that some input of the link mentions. */
static void add_mentioned(const struct call *call, const struct strv *names, struct strv *mentioned)
{
    struct strv paths = {0};
    link_inputs(&call->args, &paths);
    vec_each (path, &paths) {
        struct mapping file;
        if (!fs_map(*path, &file, NULL))
            continue;
        vec_each (name, names)
            if (file.len && memmem(file.data, file.len, *name, strlen(*name)))
                strv_add(mentioned, *name);
        fs_unmap(&file);
    }
    strv_sort_unique(mentioned);
    strv_free(&paths);
}

static bool is_named(const struct function *function, const struct strv *names)
{
    vec_each (name, names)
        if (str_eq(function->name, *name) ||
            (str_starts(function->name, "_Z") &&
             strstr(function->name, path_of("%zu%s", strlen(*name), *name).s)))
            return true;
    return false;
}

static bool unit_defines(const char *path, const struct strv *names)
{
    struct profile unit = {0};
    bool defines = false;
    profile_read(path, &unit, NULL);
    vec_each (target, &unit.targets)
        vec_each (source, &target->sources)
            vec_each (function, &source->functions)
                defines = defines || (!function->scope && is_named(function, names));
    profile_clear(&unit);
    return defines;
}

bool link_has_early_counters(const struct wrap *wrap)
{
    const struct session *session = wrap->session;
    struct build_log log = {0};
    struct strv names = {0}, mentioned = {0};
    strv_extend(&names, wrap->entry.early.at);
    log_read_names(session->log.s, "early", &names);
    if (names.len)
        add_mentioned(&wrap->call, &names, &mentioned);
    if (mentioned.len)
        log_read(session->log.s, &log, NULL);
    /* The link's own sources have no record yet to say what they define. */
    bool early = mentioned.len && wrap->call.sources.len && !wrap->entry.early.len;
    vec_each (call, &log.calls)
        if (call->unit && !early)
            early = unit_defines(unit_path(session->records_dir.s, call->unit).s, &mentioned);
    strv_free(&names);
    strv_free(&mentioned);
    log_clear(&log);
    return early;
}
