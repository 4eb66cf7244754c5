#include "survey/poller.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"

enum { STAT_MAX_BYTES = 4096 };

struct process_times {
    uint64_t user_ticks, started;
};

/* False if the process has gone. Its name may hold anything, so fields count from its end. */
static bool read_times(const char *pid, struct buf *text, struct process_times *times)
{
    enum { USER_TIME = 11, START_TIME = 19 };
    buf_clear(text);
    if (!fs_read(path_of("/proc/%s/stat", pid).s, STAT_MAX_BYTES, text, NULL))
        return false;
    const char *at = strrchr(buf_str(text), ')');
    for (unsigned field = 0; at && field <= START_TIME; field++) {
        at = strchr(at + 1, ' ');
        if (at && field == USER_TIME)
            times->user_ticks = strtoull(at, NULL, 10);
    }
    if (at)
        times->started = strtoull(at, NULL, 10);
    return at != NULL;
}

static struct path program_of(const char *pid)
{
    const struct path link = path_of("/proc/%s/exe", pid);
    struct path program = {""};
    struct stat running, named;
    if (readlink(link.s, program.s, sizeof program.s - 1) <= 0)
        return path_of("[other users]");
    /* An upgrade has replaced it, and the time is still its package's. */
    if (str_ends(program.s, " (deleted)"))
        return path_of("%.*s", (int)(strlen(program.s) - strlen(" (deleted)")), program.s);
    if (stat(link.s, &running) != 0 || stat(program.s, &named) != 0 ||
        running.st_ino != named.st_ino || running.st_dev != named.st_dev)
        return path_of("[containers and deleted files]");
    return program;
}

bool poller_collect(struct poller *poller, struct usage *usage, prof_error *err)
{
    const uint64_t tick_us = 1000000 / (uint64_t)sysconf(_SC_CLK_TCK);
    struct strv names = {0};
    struct map ticks = {0};
    struct buf text = {0};
    bool ok = fs_list("/proc", &names, err);
    for (size_t i = 0; ok && i < names.len; i++) {
        uint64_t pid;
        struct process_times times = {0};
        if (!str_to_u64(names.at[i], 10, &pid) || !read_times(names.at[i], &text, &times))
            continue;
        const uint64_t key = hash_and_u64(pid, times.started);
        const uint64_t *known = map_get(&poller->ticks, key), before = known ? *known : 0;
        ok = map_set(&ticks, key, times.user_ticks);
        if (ok && poller->has_read && times.user_ticks > before)
            ok = usage_add(usage, program_of(names.at[i]).s, "", "",
                           (times.user_ticks - before) * tick_us);
        if (!ok)
            fail_memory(err);
    }
    map_free(&poller->ticks);
    *poller = (struct poller){ticks, true};
    buf_free(&text);
    strv_free(&names);
    return ok;
}

void poller_clear(struct poller *poller)
{
    map_free(&poller->ticks);
}
