/* A build's log, which a package manager's unprivileged build user writes and root reads. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/fs.h"
#include "record/log.h"
#include "record/ownership.h"

static struct path file_of(const void *data, size_t len, int *fd)
{
    *fd = memfd_create("log", 0);
    if (*fd < 0 || !fs_write_all(*fd, data, len))
        abort();
    return path_of("/proc/self/fd/%d", *fd);
}

/* What has been read can be written and read again. */
static void check_round_trip(const struct build_log *log)
{
    static const char header[] = "profctl-log\t1\n";
    int fd;
    const struct path path = file_of(header, sizeof header - 1, &fd);
    struct build_log again = {0};
    vec_each (call, &log->calls)
        if (!log_append(path.s, call, NULL))
            abort();
    if (!log_read(path.s, &again, NULL) || again.calls.len != log->calls.len)
        abort();
    for (size_t i = 0; i < again.calls.len; i++)
        if (again.calls.at[i].argv.len != log->calls.at[i].argv.len ||
            again.calls.at[i].sources.len != log->calls.at[i].sources.len ||
            !str_eq(again.calls.at[i].dir, log->calls.at[i].dir))
            abort();
    log_clear(&again);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    int fd;
    const struct path path = file_of(data, len, &fd);
    struct build_log log = {0};
    struct ownership owned = {.root = {"/tree"}};
    struct strv names = {0};
    if (log_read(path.s, &log, NULL)) {
        check_round_trip(&log);
        ownership_learn(&owned, &log, "/tree");
    }
    log_read_names(path.s, "inlines", &names);
    strv_free(&names);
    ownership_clear(&owned);
    log_clear(&log);
    close(fd);
    return 0;
}
