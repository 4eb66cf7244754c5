#include "wrapper/effort/relink.h"

#include <string.h>

#include "base/fs.h"
#include "object/dynamic.h"
#include "wrapper/effort/exchange_inputs.h"
#include "wrapper/effort/obstacles.h"

/* `args` is a whole command line without the program. Its own flags are added to `added`. */
static bool run_link(const struct wrap *wrap, const struct profile_file *snapshot,
                     const struct strv *args, struct strv *added, prof_error *why)
{
    const struct toolchain *toolchain = wrap->compiler.toolchain;
    struct call call = wrap->call;
    call.lto = true;
    call.sources.len = 0;
    struct job job = job_for_call(&wrap->job, &call);
    struct strv argv = {0};
    struct buf errors = {0};
    struct proc_result ended;
    bool ok = toolchain->optimize(&job, snapshot, why);
    tuning_add_flags(&wrap->compiler, TUNE_LINK, &call.args, added);
    strv_add(&argv, wrap->command->program.s);
    strv_extend(&argv, args->at);
    strv_extend(&argv, job.flags.at);
    strv_extend(&argv, added->at);
    strv_add(&argv, "-w"); /* the first link has given the package's warnings */
    if (ok && (argv.failed || args->failed || job.flags.failed || added->failed))
        ok = fail_memory(why);
    if (ok)
        ok = proc_run(&(struct proc){argv.at, .errors = &errors, .quiet = true}, &ended, why);
    if (ok && ended.status != 0)
        ok = fail(why, "the link with LTO failed: %s", first_error(&errors).s);
    toolchain->finish(&job);
    job_clear_additions(&job);
    strv_free(&argv);
    buf_free(&errors);
    return ok;
}

static bool has_all(const struct strv *wanted, const struct strv *exports, prof_error *why)
{
    vec_each (export, wanted)
        if (!strv_has_sorted(exports, *export))
            return fail(why, "LTO changed the export %.*s", (int)strcspn(*export, " "), *export);
    return true;
}

static bool exports_the_same(const char *first, const char *second, bool is_library,
                             prof_error *why)
{
    struct strv before = {0}, after = {0};
    bool ok = dynamic_exports(first, is_library, &before, why);
    if (ok)
        ok = dynamic_exports(second, is_library, &after, why);
    if (ok)
        ok = has_all(&before, &after, why) && has_all(&after, &before, why);
    strv_free(&before);
    strv_free(&after);
    return ok;
}

static bool names(const struct buf *binary, const char *folder)
{
    return memmem(binary->data, binary->len, folder, strlen(folder));
}

static bool replace_output(const struct job *job, const char *made, prof_error *why)
{
    const struct path output = call_output(job->call, NULL);
    struct buf binary = {0};
    bool ok = exports_the_same(output.s, made, job->call->shared, why);
    if (ok)
        ok = fs_read(made, SIZE_MAX / 8, &binary, why);
    if (ok && (names(&binary, job->scratch_dir) || names(&binary, job->records_dir)))
        ok = fail(why, "the linker wrote a path of profctl's into its output");
    if (ok)
        ok = fs_write(output.s, &binary, FS_EXECUTABLE, why);
    buf_free(&binary);
    return ok;
}

static bool link_exchanged(struct wrap *wrap, const struct profile_file *snapshot,
                           struct exchanged_link *link, prof_error *why)
{
    const char *const scratch = wrap->job.scratch_dir;
    const struct path made =
        path_of("%s/output/%s", scratch, path_base(call_output(&wrap->call, NULL).s));
    if (!link_allows_lto(&wrap->job, why))
        return false;
    if (!fs_make_dirs(path_dir(made.s).s, 0700, why))
        return false;
    strv_add_all(&link->args, "-o", made.s);
    /* The build must not come to depend on files that are about to go. */
    if (last_option(&link->args, "*--dependency-file*"))
        strv_addf(&link->args, "-Wl,--dependency-file=%s/dependencies", scratch);
    if (!run_link(wrap, snapshot, &link->args, &link->options, why))
        return false;
    if (!replace_output(&wrap->job, made.s, why))
        return false;
    wrap->entry.effort = EFFORT_MAX;
    return true;
}

bool relink(struct wrap *wrap, const struct profile_file *snapshot, prof_error *why)
{
    struct exchanged_link link = {0};
    bool ok = exchange_inputs(&wrap->job, snapshot, &link, why);
    if (ok && link.objects)
        ok = link_exchanged(wrap, snapshot, &link, why);
    strv_free(&link.args);
    strv_free(&link.options);
    return ok;
}
