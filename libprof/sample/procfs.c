#include "sample/procfs.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"

long procfs_status(pid_t pid, const char *field)
{
    struct buf text = {0};
    const struct path label = path_of("\n%s:", field);
    fs_read(path_of("/proc/%d/status", pid).s, 1 << 20, &text, NULL);
    const char *found = strstr(buf_str(&text), label.s);
    const long value = found ? strtol(found + strlen(label.s), NULL, 10) : -1;
    buf_free(&text);
    return value;
}

bool procfs_is_running(pid_t pid)
{
    return procfs_status(pid, "VmSize") >= 0 || procfs_status(pid, "Threads") > 1;
}

static bool list_numbers(const char *dir, pid_list *out)
{
    struct strv names = {0};
    fs_list(dir, &names, NULL);
    bool ok = !names.failed;
    uint64_t number;
    for (size_t i = 0; ok && i < names.len; i++)
        if (str_to_u64(names.at[i], 10, &number))
            ok = vec_add(out, (pid_t)number);
    strv_free(&names);
    return ok;
}

bool procfs_threads(pid_t pid, pid_list *out)
{
    return list_numbers(path_of("/proc/%d/task", pid).s, out);
}

bool procfs_family(pid_t pid, pid_list *out)
{
    pid_list all = {0}, parents = {0};
    size_t member = out->len;
    bool ok = list_numbers("/proc", &all) && vec_add(out, pid);
    vec_each (other, &all)
        ok = ok && vec_add(&parents, (pid_t)procfs_status(*other, "PPid"));
    for (; ok && member < out->len; member++) {
        for (size_t i = 0; ok && i < parents.len; i++) {
            if (parents.at[i] == out->at[member] && all.at[i] != getpid()) {
                parents.at[i] = -1;
                ok = vec_add(out, all.at[i]);
            }
        }
    }
    vec_free(&all);
    vec_free(&parents);
    return ok;
}
