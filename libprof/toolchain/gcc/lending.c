/* GCC's static functions are known by the output's name, so the server must use the client's. */
#include "toolchain/lending.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/gcc/ident.h"
#include "toolchain/gcc/placement.h"

static struct path lent_file(const struct job *job)
{
    return path_of("%s.gcda", gcc_aux_name(job->call, job->sources.at->given).s);
}

/* Goes down a folder for each "..", so that no name leads out of the scratch folder. */
static bool make_room(const char *file, prof_error *err)
{
    for (const char *at = file; (at = strstr(at, "..")); at += strlen("..")) {
        if (!fs_make_dirs("down", 0700, err))
            return false;
        if (chdir("down") != 0)
            return fail_errno(err, "down");
    }
    return fs_make_dirs(path_dir(file).s, 0700, err);
}

static bool borrow(struct job *job, const char *file, const struct buf *profile, prof_error *err)
{
    const struct path here = path_of("./%s", file);
    if (!make_room(here.s, err))
        return false;
    strv_add_all(&job->flags, "-dumpdir", "", "-dumpbase", path_without_suffix(file).s);
    if (*file == '/')
        strv_add(&job->flags, "-fprofile-dir=.");
    return placement_put(job, here.s, profile, err);
}

const struct lending gcc_lending = {lent_file, borrow};
