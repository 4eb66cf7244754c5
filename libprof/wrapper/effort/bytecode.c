#include "wrapper/effort/bytecode.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/rows.h"
#include "wrapper/effort/obstacles.h"

enum { OPTIONS_MAX_BYTES = 1 << 20 };

/* They act when machine code is made, and the bytecode does not hold them. */
#define OPTIONS_FOR_LINK "-f*-prefix-map=* -gdwarf* -gz* -ffunction-sections -fdata-sections -Wa,*"

static struct path folder_in(const char *records_dir)
{
    return path_of("%s/bytecode", records_dir);
}

/* A source may give one object with and without -fPIC, but only the first suits a library. */
static struct path file_for(const struct job *job, uint64_t digest, bool for_library)
{
    return path_of("%s/%016" PRIx64 ".%016" PRIx64 "%s.o", folder_in(job->records_dir).s, digest,
                   job->compiler->version, for_library ? "-pic" : "");
}

static struct path options_beside(const char *bytecode)
{
    return path_of("%s.options", bytecode);
}

bool bytecode_compile(const struct job *job, const struct job_source *source,
                      const struct profile_file *snapshot, const char *output, prof_error *err)
{
    const struct toolchain *toolchain = job->compiler->toolchain;
    struct call call = *job->call;
    call.lto = true;
    call.object_options = (struct strv){0};
    struct job second = job_for_call(job, &call);
    second.sources.at = (struct job_source *)source;
    second.sources.len = 1;
    bool ok = toolchain->optimize(&second, snapshot, err);
    strv_extend(&call.object_options, job->call->object_options.at);
    strv_extend(&call.object_options, second.flags.at);
    tuning_add_flags(job->compiler, TUNE_BYTECODE, &call.args, &call.object_options);
    if (toolchain->tuning->redirect)
        toolchain->tuning->redirect(job, source, &call.object_options);
    if (ok && (second.flags.failed || call.object_options.failed))
        ok = fail_memory(err);
    if (ok)
        ok = toolchain->driver->compile(&second, source, output, err);
    if (ok && toolchain->check_taken)
        ok = toolchain->check_taken(&second, err);
    toolchain->finish(&second);
    job_clear_additions(&second);
    strv_free(&call.object_options);
    return ok || fail_in(err, "compiling it for LTO");
}

static bool save_options(const struct call *call, const char *path, prof_error *err)
{
    struct buf row = {0};
    row_begin(&row, "options");
    vec_each (arg, &call->args)
        if (str_matches(*arg, OPTIONS_FOR_LINK))
            row_str(&row, *arg);
    row_end(&row);
    const bool ok = fs_write(path, &row, 0, err);
    buf_free(&row);
    return ok;
}

bool bytecode_keep(const struct job *job, const struct job_source *source,
                   const struct profile_file *snapshot, prof_error *err)
{
    const uint64_t digest = file_digest(call_output(job->call, source->given).s);
    const struct path kept = file_for(job, digest, compiles_for_library(job->call));
    const struct path made = path_of("%s/bytecode.o", job->scratch_dir);
    if (!bytecode_compile(job, source, snapshot, made.s, err))
        return false;
    if (!fs_make_dirs(path_dir(kept.s).s, 0755, err))
        return false;
    if (!save_options(job->call, options_beside(kept.s).s, err))
        return false;
    struct buf content = {0};
    bool ok = fs_read(made.s, SIZE_MAX / 8, &content, err);
    if (ok)
        ok = fs_write(kept.s, &content, FS_PRIVATE, err);
    buf_free(&content);
    return ok;
}

static bool add_options(const char *bytecode, struct strv *options)
{
    struct buf text = {0};
    struct strv row = {0};
    const bool found = fs_read(options_beside(bytecode).s, OPTIONS_MAX_BYTES, &text, NULL);
    struct cursor in = cursor_over(text.data, text.len);
    row_next(&in, &row);
    for (size_t i = 1; i < row.len; i++)
        if (!strv_has(options, row.at[i]))
            strv_add(options, row.at[i]);
    strv_free(&row);
    buf_free(&text);
    return found;
}

struct path bytecode_find(const struct job *link, const struct mapping *object,
                          struct strv *options)
{
    const uint64_t digest = hash_bytes(object->data, object->len);
    struct path file = file_for(link, digest, false);
    if (link->call->shared || !fs_exists(file.s))
        file = file_for(link, digest, true);
    return fs_exists(file.s) && add_options(file.s, options) ? file : (struct path){""};
}

void bytecode_prune(const char *records_dir, const struct build_log *log)
{
    const struct path folder = folder_in(records_dir);
    struct map wanted = {0};
    struct strv names = {0};
    fs_list(folder.s, &names, NULL);
    vec_each (call, &log->calls)
        vec_each (file, &call->wrote)
            if (call->effort == EFFORT_MAX)
                map_put(&wanted, file->digest);
    vec_each (name, &names)
        if (!map_get(&wanted, strtoull(*name, NULL, 16)))
            unlink(path_of("%s/%s", folder.s, *name).s);
    rmdir(folder.s);
    strv_free(&names);
    map_free(&wanted);
}
