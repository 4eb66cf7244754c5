/* Clang's part in `import` and `export`. */
#include "toolchain/llvm/exchange.h"

#include "base/fs.h"
#include "profile/merge.h"
#include "profile/plausible.h"
#include "toolchain/llvm/llvm.h"
#include "toolchain/llvm/record.h"
#include "toolchain/llvm/tool.h"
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
        llvm_import(file.data, file.len, context->known, root_of(context).s, profile, err);
    fs_unmap(&file);
    return (ok && profile_is_plausible(profile, err)) || fail_in(err, path);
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

/* For a profile that is tied to no version, that of the tool on PATH is as good as any. */
static unsigned major_of(const struct target *target)
{
    unsigned major = (unsigned)strtoul(target->name + sizeof CLANG_NAME, NULL, 10);
    if (major < LLVM_OLDEST || major > LLVM_NEWEST)
        major = llvm_tool_major(path_find_program("llvm-profdata").s);
    return major ? major : LLVM_NEWEST;
}

/* For a build that spells its sources as the profiled one did, with absolute paths below the root.
 */
static bool write_file(const struct exchange_context *context, struct target *target,
                       const char *path, prof_error *err)
{
    const unsigned major = major_of(target);
    struct path tool;
    if (!llvm_tool_find(context->compiler ? context->compiler->path.s : NULL, major, &tool, err))
        return false;
    const struct path rooted = path_of("%s/file", root_of(context).s);
    const struct llvm_naming naming = {llvm_name_separator(major), false, "^/file", rooted.s};
    struct llvm_text text = {0};
    struct buf content = {0};
    llvm_text_add_target(&text, &naming, target);
    bool ok = llvm_tool_convert(tool.s, &text, context->scratch_dir, &content, err);
    if (ok)
        ok = fs_write(path, &content, 0, err);
    llvm_text_free(&text);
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
