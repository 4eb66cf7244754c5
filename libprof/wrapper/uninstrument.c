#include "wrapper/uninstrument.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "build/archive.h"
#include "build/log.h"
#include "runtime/note.h"

struct undo {
    const char *log_path, *reason;
    struct build_log log;
};

static bool recompile(const struct undo *undo, const struct logged_call *call)
{
    struct proc_result result;
    const struct proc proc = {.argv = call->expanded.len ? call->expanded.at : call->argv.at,
                              .dir = call->dir,
                              .quiet = true};
    if (!proc.argv || !proc_run(&proc, &result, NULL) || result.status != 0)
        return false;
    struct logged_call entry = *call;
    entry.outcome = OUTCOME_UNTOUCHED;
    entry.reason = (char *)undo->reason;
    entry.added = (struct strv){0};
    entry.unit = 0;
    return log_append(undo->log_path, &entry, NULL);
}

/* The last compile whose object has these bytes and this base name. */
static const struct logged_call *find_compile(const struct undo *undo, const char *name,
                                              const void *data, size_t len, const char **object)
{
    for (size_t i = undo->log.calls.len; i--;) {
        const struct logged_call *call = &undo->log.calls.at[i];
        vec_each (candidate, &call->objects) {
            struct mapping file;
            if (!call->unit || !str_eq(path_base(*candidate), name) ||
                !fs_map(*candidate, &file, NULL))
                continue;
            const bool same = file.len == len && memcmp(file.data, data, len) == 0;
            fs_unmap(&file);
            *object = *candidate;
            if (same)
                return call;
        }
    }
    return NULL;
}

static void undo_file(const struct undo *undo, const char *path)
{
    struct buf file = {0};
    struct archive_walk walk;
    struct archive_member member;
    const struct logged_call *call;
    const char *object;
    if (!fs_read(path, SIZE_MAX / 8, &file, NULL) ||
        !holds_instrumented_code(file.data, file.len)) {
        /* nothing to undo */
    } else if (!archive_walk_begin(&walk, file.data, file.len)) {
        if ((call = find_compile(undo, path_base(path), file.data, file.len, &object)))
            recompile(undo, call);
    } else {
        while (archive_walk_next(&walk, &member))
            if (member.data &&
                (call = find_compile(undo, member.name.s, member.data, member.len, &object)) &&
                recompile(undo, call))
                proc_output((char *[]){"ar", "rs", (char *)path, (char *)object, NULL}, NULL, NULL);
    }
    buf_free(&file);
}

void uninstrument_inputs(const char *log_path, const struct strv *inputs, const char *reason)
{
    /* Parallel links may share objects. */
    const int lock = open(log_path, O_RDONLY | O_CLOEXEC);
    struct undo undo = {log_path, reason, {{0}, {0}}};
    if (lock >= 0 && flock(lock, LOCK_EX) == 0 && log_read(log_path, &undo.log, NULL))
        vec_each (input, inputs)
            undo_file(&undo, path_absolute(*input).s);
    log_clear(&undo.log);
    if (lock >= 0)
        close(lock);
}
