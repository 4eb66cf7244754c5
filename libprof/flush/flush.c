#include "flush/flush.h"

#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fs.h"
#include "flush/part.h"

enum { LOCK_TRIES = 500, LOCK_PAUSE_US = 10000 };

struct flush {
    const char *store;
    uint64_t package; /* 0 for all */
    const struct warner *warner;
    struct flush_report *report;
};

static bool is_our_store(const struct flush *flush, const char *store)
{
    return str_eq(store, flush->store) || str_eq(path_real(store).s, path_real(flush->store).s);
}

/* The lock keeps other flushes out until the process's memory is closed. */
static bool flush_locked(const struct remote_part *part, bool *had_news, prof_error *err)
{
    for (int i = 0; i < LOCK_TRIES; i++, usleep(LOCK_PAUSE_US))
        if (flock(part->remote->memory, LOCK_EX | LOCK_NB) == 0)
            return flush_part(part, had_news, err);
    return fail(err, "another flush is holding it");
}

static void report_failure(const struct flush *flush, const char *message)
{
    warn_to(flush->warner, "%s", message);
    flush->report->failures++;
}

/* Fails only when memory is short. */
static bool flush_binary(const struct flush *flush, struct remote *remote,
                         const struct remote_binary *binary, prof_error *err)
{
    struct hook_module module;
    if (!remote_read(remote, binary->module, &module, sizeof module))
        return true;
    module.store[sizeof module.store - 1] = '\0';
    struct remote_part part = {.remote = remote, .identity = &binary->identity};
    part.store_is_ours = is_our_store(flush, module.store);
    part.store = part.store_is_ours ? flush->store : module.store;
    if (flush->package && !part.store_is_ours)
        return true;

    struct flushed_binary flushed = {.pid = remote->pid};
    memcpy(flushed.name, binary->identity.name, sizeof flushed.name - 1);
    remote->word_size = binary->word_size;
    bool wanted = false;
    for (size_t i = 0; i < module.part_count && i < HOOK_MAX_PARTS; i++) {
        prof_error cause;
        if (flush->package && module.parts[i].package != flush->package)
            continue;
        wanted = true;
        part.address = binary->module + offsetof(struct hook_module, parts[i]);
        if (flush_locked(&part, &flushed.had_news, &cause))
            continue;
        error_prefix(&cause, path_of("%s (process %d)", flushed.name, remote->pid).s);
        if (cause.code != PROF_ERROR_NOT_FOUND)
            report_failure(flush, cause.message);
        return true;
    }
    return !wanted || vec_add(&flush->report->binaries, flushed) || fail_memory(err);
}

static bool flush_pid(const struct flush *flush, pid_t pid, prof_error *err)
{
    struct remote remote;
    remote_binary_list binaries = {0};
    bool ok = remote_open(&remote, pid, err);
    if (ok)
        ok = remote_find_binaries(&remote, &binaries, err);
    if (ok && !binaries.len)
        ok = fail_as(err, PROF_ERROR_NOT_FOUND, "process %d holds no instrumented binary", pid);
    for (size_t i = 0; ok && i < binaries.len; i++)
        ok = flush_binary(flush, &remote, &binaries.at[i], err);
    vec_free(&binaries);
    remote_close(&remote);
    return ok;
}

bool flush_process(pid_t pid, const char *store, const struct warner *warner,
                   struct flush_report *report, prof_error *err)
{
    return flush_pid(&(struct flush){store, 0, warner, report}, pid, err);
}

/* Its files may still show whether a process that is closed to us matters. */
static void report_closed(const struct flush *flush, pid_t pid, const char *message)
{
    struct strv files = {0};
    struct binary_note note;
    bool matters = false;
    remote_list_files(pid, &files);
    for (size_t i = 0; i < files.len && !matters; i++)
        matters = note_read(files.at[i], &note, NULL) && note.package == flush->package &&
                  is_our_store(flush, note.store);
    if (matters)
        report_failure(flush, message);
    flush->report->hidden += !files.len;
    strv_free(&files);
}

bool flush_package(const char *package, const char *store, const struct warner *warner,
                   struct flush_report *report, prof_error *err)
{
    const struct flush flush = {store, hash_str(package), warner, report};
    struct strv names = {0};
    bool ok = fs_list("/proc", &names, err);
    for (size_t i = 0; ok && i < names.len; i++) {
        uint64_t pid;
        prof_error cause;
        if (!str_to_u64(names.at[i], 10, &pid) || flush_pid(&flush, (pid_t)pid, &cause))
            continue;
        if (cause.code == PROF_ERROR_MEMORY)
            ok = fail_memory(err);
        else if (cause.code != PROF_ERROR_NOT_FOUND)
            report_closed(&flush, (pid_t)pid, cause.message);
    }
    strv_free(&names);
    return ok;
}
