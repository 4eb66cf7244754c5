#include "sample/refusal.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "sample/procfs.h"

static long kernel_setting(const char *name, long otherwise)
{
    struct buf text = {0};
    const bool found = fs_read(path_of("/proc/sys/kernel/%s", name).s, 64, &text, NULL);
    const long value = found ? strtol(buf_str(&text), NULL, 10) : otherwise;
    buf_free(&text);
    return value;
}

void refusal_read_settings(struct refusal *refusal)
{
    refusal->paranoid = kernel_setting("perf_event_paranoid", 2);
    refusal->max_frequency = kernel_setting("perf_event_max_sample_rate", LONG_MAX);
    refusal->privileged = geteuid() == 0;
    refusal->filtered = procfs_status(getpid(), "Seccomp") > 0;
}

static bool explain_denial(const struct refusal *refusal, prof_error *err)
{
    if (refusal->of_target)
        return fail(err, "not permitted: the process belongs to another user, is setuid or is not "
                         "dumpable; sampling it takes CAP_PERFMON or CAP_SYS_PTRACE");
    if (refusal->paranoid > 2 && refusal->cause == EACCES &&
        !(refusal->privileged && refusal->filtered))
        return fail(err,
                    "the kernel refuses to sample because kernel.perf_event_paranoid is %ld; "
                    "'sysctl kernel.perf_event_paranoid=2' lets users sample their own programs",
                    refusal->paranoid);
    if (refusal->filtered)
        return fail(err, "a seccomp filter forbids perf_event_open, as containers do by default; "
                         "allow that call, or give the container CAP_PERFMON");
    return fail(err,
                "the kernel refuses to sample, though kernel.perf_event_paranoid is %ld; look for "
                "a denial by SELinux or AppArmor",
                refusal->paranoid);
}

bool refusal_explain(const struct refusal *refusal, prof_error *err)
{
    const int cause = refusal->cause;
    if (cause == EACCES || cause == EPERM || (cause == ENOSYS && refusal->filtered))
        return explain_denial(refusal, err);
    if (cause == ENOSYS)
        return fail(err, "the kernel was built without CONFIG_PERF_EVENTS");
    if (cause == EINVAL && refusal->frequency > refusal->max_frequency)
        return fail(err, "%ld Hz is more than kernel.perf_event_max_sample_rate, which is %ld",
                    refusal->frequency, refusal->max_frequency);
    if (cause == EMFILE)
        return fail(err, "sampling takes two descriptors for each thread and CPU, which is more "
                         "than 'ulimit -Hn' allows");
    return fail(err, "perf_event_open: %s", strerror(cause));
}
