/* Clang reads its profile from a descriptor, so the server opens it under the same number. */
#include "toolchain/lending.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/llvm/llvm.h"

#define DESCRIPTORS "/proc/self/fd/"

static struct path lent_file(const struct job *job)
{
    vec_each (flag, &job->flags)
        if (str_starts(*flag, "-fprofile-use=" DESCRIPTORS))
            return path_of("%s", str_after(*flag, "-fprofile-use="));
    return (struct path){""};
}

static bool borrow(struct job *job, const char *file, const struct buf *profile, prof_error *err)
{
    const char *digits = str_after(file, DESCRIPTORS);
    uint64_t number;
    if (!digits || !str_to_u64(digits, 10, &number) || number <= STDERR_FILENO || number > INT_MAX)
        return fail_invalid(err, "%s: not a descriptor for a profile", file);
    if (!fs_write("profile", profile, FS_PRIVATE, err))
        return false;
    const int fd = open("profile", O_RDONLY);
    if (fd < 0 || dup2(fd, (int)number) < 0)
        return fail_errno(err, file);
    strv_addf(&job->flags, "-fdebug-compilation-dir=%s", job->dir);
    return true;
}

const struct lending llvm_lending = {"", lent_file, borrow};
