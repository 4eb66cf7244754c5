/* A package's traces: one numbered folder per build, counting up. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/vec.h"
#include "trace/record/record.h"

enum { MAX_TRACE_BYTES = 1 << 30, ABANDONED_AFTER_SECONDS = 24 * 60 * 60 };

typedef VEC(uint64_t) build_numbers;

static struct path build_dir(const char *traces_dir, uint64_t number)
{
    return path_of("%s/%06" PRIu64, traces_dir, number);
}

static int newest_first(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)b, *(const uint64_t *)a);
}

static bool list_builds(const char *traces_dir, build_numbers *numbers, prof_error *err)
{
    struct strv names = {0};
    bool ok = fs_list(traces_dir, &names, err);
    for (size_t i = 0; ok && i < names.len; i++) {
        uint64_t number;
        if (str_to_u64(names.at[i], 10, &number))
            ok = vec_add(numbers, number) || fail_memory(err);
    }
    vec_sort(numbers, newest_first);
    strv_free(&names);
    return ok;
}

/* The build may have run as another user, so anything but a plain file is passed over. */
static bool copy_trace(const char *from, const char *to, prof_error *err)
{
    const int fd = open(from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ELOOP || fail_errno(err, from);
    struct stat info;
    struct buf bytes = {0};
    const bool plain = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_nlink == 1;
    bool ok = !plain || fs_read_fd(fd, from, MAX_TRACE_BYTES, &bytes, err);
    if (ok && plain)
        ok = fs_write(to, &bytes, 0, err);
    buf_free(&bytes);
    close(fd);
    return ok;
}

/* Makes the folder `to` only if there is a trace. */
static bool copy_traces(const char *from, const char *to, prof_error *err)
{
    struct strv names = {0};
    bool ok = fs_list(from, &names, err);
    for (size_t i = 0; ok && i < names.len; i++) {
        const char *name = names.at[i];
        if (!str_ends(name, ".json.gz"))
            continue;
        ok = fs_make_dirs(to, 0755, err);
        if (ok)
            ok = copy_trace(path_of("%s/%s", from, name).s, path_of("%s/%s", to, name).s, err);
    }
    strv_free(&names);
    return ok;
}

/* Two builds may end at once: rename refuses a fbuilds that holds files. */
static bool add_build(const char *staged, const char *traces_dir, unsigned keep, prof_error *err)
{
    build_numbers builds = {0};
    bool ok = list_builds(traces_dir, &builds, err);
    uint64_t number = builds.len ? builds.at[0] + 1 : 1;
    for (; ok && rename(staged, build_dir(traces_dir, number).s) != 0; number++)
        ok = errno == ENOTEMPTY || errno == EEXIST || fail_errno(err, staged);
    builds.len = 0;
    if (ok)
        ok = list_builds(traces_dir, &builds, err);
    for (size_t i = keep; ok && i < builds.len; i++)
        ok = fs_remove_tree(build_dir(traces_dir, builds.at[i]).s, err);
    vec_free(&builds);
    return ok;
}

static void remove_abandoned_copies(const char *traces_dir)
{
    struct strv names = {0};
    fs_list(traces_dir, &names, NULL);
    const int64_t now = (int64_t)(clock_now_us() / 1000000);
    for (size_t i = 0; i < names.len; i++) {
        const struct path path = path_of("%s/%s", traces_dir, names.at[i]);
        struct stat info;
        if (str_starts(names.at[i], "tmp-") && lstat(path.s, &info) == 0 &&
            now - info.st_mtime > ABANDONED_AFTER_SECONDS)
            fs_remove_tree(path.s, NULL);
    }
    strv_free(&names);
}

bool trace_store_keep(const char *scratch_dir, const char *traces_dir, unsigned keep,
                      prof_error *err)
{
    const struct path staged = path_of("%s/tmp-%016" PRIx64, traces_dir, hash_random());
    bool ok = copy_traces(scratch_dir, staged.s, err);
    if (ok && fs_exists(staged.s))
        ok = add_build(staged.s, traces_dir, keep, err);
    fs_remove_tree(staged.s, NULL);
    remove_abandoned_copies(traces_dir);
    return ok;
}

bool trace_store_find(const char *traces_dir, unsigned age, struct path *out, prof_error *err)
{
    build_numbers numbers = {0};
    bool ok = list_builds(traces_dir, &numbers, err);
    if (ok && age < numbers.len)
        *out = build_dir(traces_dir, numbers.at[age]);
    else if (ok && numbers.len)
        ok = fail(err, "only %zu traced build%s stored", numbers.len,
                  numbers.len == 1 ? " is" : "s are");
    else if (ok)
        ok = fail(err, "no trace is stored; make one with 'profctl trace record'");
    vec_free(&numbers);
    return ok;
}
