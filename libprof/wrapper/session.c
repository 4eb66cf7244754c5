#include "wrapper/session.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/rows.h"

enum { SESSION_VERSION = 1, SESSION_MAX_BYTES = 1 << 20 };

static struct path file_in(const char *dir)
{
    return path_of("%s/session", dir);
}

bool session_write(const struct session *session, prof_error *err)
{
    struct buf row = {0};
    row_begin(&row, "profctl-session");
    row_u64(&row, SESSION_VERSION);
    row_u64(&row, session->mode);
    row_str(&row, session->package.s);
    row_str(&row, session->root.s);
    row_str(&row, session->store.s);
    row_str(&row, session->records_dir.s);
    row_str(&row, session->log.s);
    row_str(&row, session->cache_dir.s);
    row_u64(&row, session->counters);
    row_u64(&row, session->save_on_signal);
    row_u64(&row, session->trace_level);
    row_u64(&row, session_errors_id());
    row_u64(&row, session->one_in);
    row_u64(&row, session->optimized_too);
    row_u64(&row, session->effort);
    row_u64(&row, session->no_interposition);
    row_end(&row);
    const bool ok = fs_write(file_in(session->dir.s).s, &row, 0, err);
    buf_free(&row);
    return ok;
}

static void take_fields(const struct strv *row, struct session *session)
{
    size_t field = 2;
    session->mode = (enum build_mode)row_field_u64(row, field++);
    session->package = path_of("%s", row_field(row, field++));
    session->root = path_of("%s", row_field(row, field++));
    session->store = path_of("%s", row_field(row, field++));
    session->records_dir = path_of("%s", row_field(row, field++));
    session->log = path_of("%s", row_field(row, field++));
    session->cache_dir = path_of("%s", row_field(row, field++));
    session->counters = (enum counter_update)row_field_u64(row, field++);
    session->save_on_signal = row_field_u64(row, field++);
    session->trace_level = (enum trace_level)row_field_u64(row, field++);
    session->errors_id = row_field_u64(row, field++);
    session->one_in = (unsigned)row_field_u64(row, field++);
    session->optimized_too = row_field_u64(row, field++);
    session->effort = (enum effort)row_field_u64(row, field++);
    session->no_interposition = row_field_u64(row, field++);
}

bool session_read(const char *dir, struct session *session, prof_error *err)
{
    struct buf text = {0};
    struct strv row = {0};
    bool ok = fs_read(file_in(dir).s, SESSION_MAX_BYTES, &text, err);
    struct cursor in = cursor_over(text.data, text.len);
    row_next(&in, &row);
    if (ok && row_field_u64(&row, 1) != SESSION_VERSION)
        ok = fail_invalid(err, "%s: not a session of this profctl", dir);
    session->dir = path_of("%s", dir);
    take_fields(&row, session);
    strv_free(&row);
    buf_free(&text);
    return ok;
}

bool session_makes_twins(const struct session *session)
{
    return session->mode == MODE_INSTRUMENT && session->one_in > 1;
}

bool session_optimizes(const struct session *session)
{
    return session->mode == MODE_OPTIMIZE ||
           (session_makes_twins(session) && session->optimized_too);
}

uint64_t session_errors_id(void)
{
    struct stat info;
    return fstat(STDERR_FILENO, &info) == 0 ? hash_and_u64(info.st_dev, info.st_ino) : 0;
}

bool session_has_written(const struct session *session, const char *path)
{
    struct stat began, file;
    if (stat(file_in(session->dir.s).s, &began) != 0 || stat(path, &file) != 0)
        return false;
    return file.st_mtime != began.st_mtime ? file.st_mtime > began.st_mtime
                                           : file.st_mtim.tv_nsec >= began.st_mtim.tv_nsec;
}

struct path session_snapshot(const struct session *session)
{
    return path_of("%s/snapshot", session->dir.s);
}

struct path session_traces(const struct session *session)
{
    return path_of("%s/traces", session->dir.s);
}
