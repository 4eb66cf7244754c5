/* Clang's part in `import` and `export`. */
#include "toolchain/llvm/exchange.h"

#include "base/fs.h"
#include "profile/merge.h"
#include "profile/plausible.h"
#include "toolchain/toolchain.h"

static struct path root_of(const struct exchange_context *context)
{
    return path_real(context->root ? context->root : ".");
}

static bool read_file(const struct exchange_context *context, const char *path,
                      struct profile *profile, prof_error *err)
{
    struct mapping file;
    if (!fs_map(path, &file, err))
        return false;
    const bool ok =
        llvm_import(file.data, file.len, context->known, root_of(context).s, profile, err) &&
        profile_is_plausible(profile, err);
    fs_unmap(&file);
    return ok || fail_in(err, path);
}

static bool read_files(const struct exchange_context *context, const struct strv *paths,
                       struct profile *into, struct strv *rejects, prof_error *err)
{
    bool ok = true;
    vec_each (path, paths) {
        struct profile part = {0};
        prof_error cause;
        if (read_file(context, *path, &part, &cause))
            ok = ok && profile_merge(into, &part);
        else if (cause.code == PROF_ERROR_MEMORY)
            ok = false;
        else
            strv_add(rejects, cause.message);
        profile_clear(&part);
    }
    return ok || fail_memory(err);
}

static bool write_file(const struct exchange_context *context, struct target *target,
                       const char *path, prof_error *err)
{
    struct buf content = {0};
    const char *compiler = context->compiler ? context->compiler->path.s : NULL;
    const bool ok = llvm_export(target, root_of(context).s, compiler, &content, err) &&
                    fs_write(path, &content, 0, err);
    buf_free(&content);
    return ok;
}

const struct exchange llvm_exchange = {
    .format = "profdata",
    .data_files = "*.profraw *.profdata",
    .companion_files = "",
    .files_stand_alone = true,
    .has_magic = llvm_has_magic,
    .read = read_files,
    .write = write_file,
};
