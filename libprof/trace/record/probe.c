#include "trace/record/probe.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"

bool args_match(char *const *args, const char *patterns)
{
    for (; args && *args; args++)
        if (str_matches(*args, patterns))
            return true;
    return false;
}

struct path probe_once(const struct traced_call *traced, char *const *question,
                       struct path (*find)(const struct traced_call *, char *const *question))
{
    uint64_t key = 0;
    for (char *const *word = question; *word; word++)
        key = hash_and_str(key, *word);
    const struct path file = path_of("%s/answer-%016" PRIx64, traced->build->dir, key);
    struct path answer = {""};
    const int fd = open(file.s, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (fd < 0)
        return answer;
    if (flock(fd, LOCK_EX) == 0) {
        /* The final NUL tells a whole answer from none. */
        const ssize_t got = pread(fd, answer.s, sizeof answer.s, 0);
        if (got <= 0 || answer.s[got - 1]) {
            answer = find(traced, question);
            if (!proc_interrupted() && ftruncate(fd, 0) == 0)
                fs_write_all(fd, answer.s, strlen(answer.s) + 1);
        }
    }
    close(fd);
    return answer;
}

bool probe_run(char *const *argv, char *const *env, struct path *first_line)
{
    struct strv changes = {0};
    strv_extend(&changes, env);
    strv_add(&changes, TRACE_PARENT_VARIABLE "=");
    struct buf out = {0};
    struct proc_result result;
    const struct proc proc = {.argv = argv, .env = changes.at, .out = &out, .quiet = true};
    const bool ok = !changes.failed && proc_run(&proc, &result, NULL) && result.status == 0;
    if (first_line)
        *first_line = path_of("%.*s", ok ? (int)strcspn(buf_str(&out), "\n") : 0, buf_str(&out));
    buf_free(&out);
    strv_free(&changes);
    return ok;
}
