#include "stage/resume.h"

#include <inttypes.h>

#include "base/fs.h"
#include "base/hash.h"
#include "manager/manager.h"
#include "package/lifecycle.h"
#include "record/units.h"
#include "record/used.h"
#include "system/system.h"

/* gc removes whatever has such a name. */
static struct path failures_dir(const struct store *store, const struct stage *stage)
{
    return path_of("%s/packages/.tmp-failed-%016" PRIx64, store->dir.s,
                   hash_str(stage->package.name));
}

static struct path failed_log(const struct store *store, const struct stage *stage)
{
    return path_of("%s/%016" PRIx64, failures_dir(store, stage).s,
                   hash_and_str(stage->session.mode, stage->session.root.s));
}

static bool can_resume(const struct stage *stage)
{
    const struct manager *manager = manager_named(stage->package.manager);
    return stage->wrapped && !stage->hermetic && manager && !manager->merges &&
           !is_from_distribution(&stage->package);
}

static bool copy_build(const char *log, const char *records, const char *new_log,
                       const char *new_records, prof_error *err)
{
    if (!fs_make_dirs(new_records, 0755, err))
        return false;
    if (!records_copy(records, new_records, err))
        return false;
    if (!stage_copy_log(used_path(log).s, used_path(new_log).s, err))
        return false;
    return stage_copy_log(log, new_log, err);
}

bool resume_keep_failed(const struct store *store, const struct stage *stage, prof_error *err)
{
    const struct session *session = &stage->session;
    return !can_resume(stage) ||
           copy_build(session->log.s, session->records_dir.s, failed_log(store, stage).s,
                      failures_dir(store, stage).s, err);
}

static bool take_earlier(const struct store *store, const struct stage *stage, prof_error *err)
{
    const struct session *session = &stage->session;
    struct path log = failed_log(store, stage), records = failures_dir(store, stage);
    if (!fs_exists(records.s)) {
        struct package package;
        package_load(store, stage->package.name, &package, NULL);
        const struct package_build *last = package_last_build(&package);
        if (last && last->phase == phase_of_mode(session->mode) &&
            str_eq(last->root, session->root.s)) {
            log = package_log_path(&package, last->number);
            records = path_of("%s", package.dir);
        }
        package_clear(&package);
    }
    if (!fs_exists(log.s))
        return true;
    if (!copy_build(log.s, records.s, session->log.s, session->records_dir.s, err))
        return false;
    return log_begin_period(session->log.s, err);
}

bool resume_begin(const struct store *store, const struct stage *stage, bool resumes,
                  prof_error *err)
{
    if (!can_resume(stage))
        return true;
    if (resumes && !take_earlier(store, stage, err))
        return false;
    return fs_remove_tree(failures_dir(store, stage).s, err);
}
