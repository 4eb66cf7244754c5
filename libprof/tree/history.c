#include "tree/history.h"

#include <string.h>

#include "tree/outputs.h"

struct move {
    const char *from, *to;
    bool failed;
};

static void relocate(struct move *move, char **path)
{
    if (!*path)
        return;
    const char *relative = path_below(*path, move->from);
    const struct path here = relative ? path_of("%s/%s", move->to, relative)
                                      : path_of("%s", str_eq(*path, move->from) ? move->to : "");
    move->failed |= !package_set_text(path, here.s, NULL);
}

static void relocate_call(struct move *move, struct logged_call *call)
{
    relocate(move, &call->dir);
    relocate(move, &call->binary);
    vec_each (path, &call->objects)
        relocate(move, path);
    vec_each (path, &call->inputs)
        relocate(move, path);
    vec_each (file, &call->wrote)
        relocate(move, &file->path);
    /* A command that names the other tree must never be repeated: it might write there. */
    vec_each (word, logged_words(call))
        if (strstr(*word, move->from))
            *call->dir = '\0';
}

static bool has_digests(const struct build_log *log)
{
    vec_each (call, &log->calls)
        if (call->wrote.len)
            return true;
    return false;
}

/* Leaves nothing in `log` that `history` has taken. */
static bool take_over(struct build_log *history, struct build_log *log)
{
    vec_each (call, &log->calls) {
        if (!vec_add(&history->calls, *call))
            return false;
        *call = (struct logged_call){0};
    }
    vec_each (file, &log->made) {
        if (!vec_add(&history->made, *file))
            return false;
        file->path = NULL;
    }
    vec_each (period, &log->periods)
        if (!vec_add(&history->periods, *period))
            return false;
    return true;
}

static bool add_build(const char *path, const char *root, const struct session *session,
                      struct build_log *history)
{
    struct build_log log = {0};
    struct move move = {root, session->root.s, false};
    log_read(path, &log, NULL);
    if (!str_eq(move.from, move.to)) {
        vec_each (call, &log.calls)
            relocate_call(&move, call);
        vec_each (file, &log.made)
            relocate(&move, &file->path);
    }
    /* Release 1.0 kept few digests. Its outputs are those not written to since their build. */
    if (log.calls.len && !has_digests(&log))
        move.failed |= !outputs_find_made(&log, 0, move.to, session->store.s);
    const bool ok = take_over(history, &log) && !move.failed;
    log_clear(&log);
    return ok;
}

bool history_read(const struct package *package, const struct session *session,
                  struct build_files *history, prof_error *err)
{
    *history = (struct build_files){.owned.root = session->root};
    vec_each (build, &package->builds) {
        const struct path path = package_log_path(package, build->number);
        if (!str_eq(path.s, session->log.s) &&
            !add_build(path.s, build->root, session, &history->log))
            return fail_memory(err);
    }
    return ownership_learn(&history->owned, &history->log, session->root.s) || fail_memory(err);
}

bool build_files_read(const struct session *session, struct build_files *build, prof_error *err)
{
    *build = (struct build_files){.owned.root = session->root};
    if (!log_read(session->log.s, &build->log, err))
        return false;
    return ownership_learn(&build->owned, &build->log, session->root.s) || fail_memory(err);
}

void build_files_clear(struct build_files *build)
{
    log_clear(&build->log);
    ownership_clear(&build->owned);
}
