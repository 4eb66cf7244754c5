#include "stage/stage.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/rows.h"
#include "config/skip_list.h"
#include "plan/bootstrap.h"
#include "wrapper/intercept.h"

enum { STAGE_VERSION = 1, STAGE_MAX_BYTES = 1 << 20 };

static struct path file_in(const char *dir)
{
    return path_of("%s/stage", dir);
}

bool stage_exists(const char *dir)
{
    return fs_exists(file_in(dir).s);
}

void stage_place_session(struct stage *stage)
{
    stage->session.dir = stage->session.records_dir = path_of("%s/build", stage->dir.s);
    stage->session.log = path_of("%s/log", stage->session.dir.s);
}

bool stage_save(struct stage *stage, prof_error *err)
{
    const struct session *session = &stage->session;
    struct buf row = {0};
    row_begin(&row, "profctl-stage");
    row_u64(&row, STAGE_VERSION);
    row_str(&row, session->package.s);
    row_u64(&row, session->mode);
    row_str(&row, session->root.s);
    row_str(&row, session->store.s);
    row_str(&row, session->cache_dir.s);
    buf_printf(&row, "\t%d\t%d\t%u\t%u\n", stage->wrapped, stage->hermetic, stage->user,
               stage->files);
    bool ok = package_save(&stage->package, err);
    if (ok)
        ok = fs_write(file_in(stage->dir.s).s, &row, 0, err);
    buf_free(&row);
    return ok;
}

static void take_fields(const struct strv *row, struct stage *stage)
{
    struct session *session = &stage->session;
    size_t field = 2;
    session->package = path_of("%s", row_field(row, field++));
    session->mode = (enum build_mode)row_field_u64(row, field++);
    session->root = path_of("%s", row_field(row, field++));
    session->store = path_of("%s", row_field(row, field++));
    session->cache_dir = path_of("%s", row_field(row, field++));
    stage->wrapped = row_field_u64(row, field++);
    stage->hermetic = row_field_u64(row, field++);
    stage->user = (uid_t)row_field_u64(row, field++);
    stage->files = (enum staged_files)row_field_u64(row, field);
}

bool stage_load(const char *dir, struct stage *stage, prof_error *err)
{
    *stage = (struct stage){.dir = path_real(dir)};
    struct buf text = {0};
    struct strv row = {0};
    bool ok = fs_read(file_in(dir).s, STAGE_MAX_BYTES, &text, err);
    struct cursor in = cursor_over(text.data, text.len);
    row_next(&in, &row);
    if (ok && (!row_is(&row, "profctl-stage") || row_field_u64(&row, 1) != STAGE_VERSION))
        ok = fail_invalid(err, "%s: damaged, or written by a newer profctl", file_in(dir).s);
    take_fields(&row, stage);
    stage_place_session(stage);
    struct session current;
    if (ok && session_read(stage->session.dir.s, &current, NULL))
        stage->session.root = current.root;
    strv_free(&row);
    buf_free(&text);
    if (!ok || !package_load_from(stage->dir.s, stage->session.package.s, &stage->package, err))
        return false;
    return stage->package.exists || fail_invalid(err, "%s: the package's record is missing", dir);
}

void stage_clear(struct stage *stage)
{
    package_clear(&stage->package);
}

bool stage_set_root(const struct stage *stage, const char *root, prof_error *err)
{
    const struct path real = path_real(root);
    struct session session;
    if (!stage->wrapped || str_eq(real.s, stage->session.root.s))
        return true;
    if (!session_read(stage->session.dir.s, &session, err))
        return false;
    session.root = real;
    return session_write(&session, err);
}

/* The links are made as the build's user, whose later phases have to add to them. */
bool stage_environment(const struct stage *stage, struct strv *env, prof_error *err)
{
    if (!stage->wrapped)
        return true;
    const enum build_mode mode = stage->session.mode;
    if (package_bootstraps(stage->package.name) &&
        (mode == MODE_INSTRUMENT || mode == MODE_OPTIMIZE))
        bootstrap_add_environment(stage->package.manager, env);
    const bool changed = stage->user && geteuid() == 0 && seteuid(stage->user) == 0;
    const bool ok = intercept_environment(&stage->session, env, err);
    return (!changed || seteuid(0) == 0 || fail_errno(err, "seteuid")) && ok;
}

bool stage_made_run(const struct build_log *log, const struct stored_run *file)
{
    vec_each (call, &log->calls)
        if (call->binary_id && call->binary_id == file->origin.binary)
            return true;
    return false;
}

bool stage_drop_runs(struct store *store, const struct stage *stage, const struct build_log *log,
                     prof_error *err)
{
    struct run_list list;
    if (stage->session.mode != MODE_INSTRUMENT)
        return true;
    if (!runs_open(store, &list, err))
        return false;
    bool ok = true;
    const struct run_span files = runs_of_package(&list, stage->package.name);
    vec_each (file, &files)
        if (ok && stage_made_run(log, file))
            ok = run_remove(store, file->path, err);
    runs_close(store, &list);
    return ok;
}

bool stage_trains_on_tests(const struct store *store, const struct stage *stage)
{
    return config_settings(store->config, stage->package.name).train_on_tests;
}
