/* GCC's static functions are known by the output's name, so the server must use the client's. */
#include "toolchain/lending.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/gcc/ident.h"
#include "toolchain/gcc/placement.h"

/* A function's graph depends on the columns of its tokens, which expanding macros would change. */
#define KEEP_MACROS "-fdirectives-only"

/* With those kept, these would mean something else on a server. */
static bool names_local_macro(const void *text, size_t len)
{
    static const char *const words[] = {"__DATE__",      "__TIME__",          "__TIMESTAMP__",
                                        "__BASE_FILE__", "__INCLUDE_LEVEL__", "pop_macro"};
    for (size_t i = 0; len && i < COUNT_OF(words); i++)
        if (memmem(text, len, words[i], strlen(words[i])))
            return true;
    return false;
}

static struct path lent_file(const struct job *job)
{
    bool is_local = false;
    vec_each (arg, &job->call->args)
        is_local |= names_local_macro(*arg, strlen(*arg));
    vec_each (path, &job->sources.at->files) {
        struct mapping file;
        is_local |= fs_map(*path, &file, NULL) && names_local_macro(file.data, file.len);
        fs_unmap(&file);
    }
    return is_local ? (struct path){""}
                    : path_of("%s.gcda", gcc_aux_name(job->call, job->sources.at->given).s);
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
    strv_add_all(&job->flags, KEEP_MACROS, "-dumpdir", "", "-dumpbase",
                 path_without_suffix(file).s);
    if (*file == '/')
        strv_add(&job->flags, "-fprofile-dir=.");
    return placement_put(job, here.s, profile, err);
}

const struct lending gcc_lending = {KEEP_MACROS, lent_file, borrow};
