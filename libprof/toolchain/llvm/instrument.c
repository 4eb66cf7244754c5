/* Instrumenting with Clang, and recording enough to read the runs. */
#include "base/fs.h"
#include "record/spelling.h"
#include "toolchain/link_inputs.h"
#include "toolchain/llvm/llvm.h"
#include "toolchain/llvm/object.h"

/* What -fprofile-generate does to a compile, without what it does to a link. */
#define INSTRUMENT "-Xclang", "-fprofile-instrument=llvm"

bool llvm_instrument(struct job *job, prof_error *err)
{
    /*
     * Counts that a loop held in registers would be doubled by a fork inside it, and lost by an
     * exit or a flush. And counters keep loops from being vectorised, whatever a pragma demands.
     */
    if (job->sources.len)
        strv_add_all(&job->flags, INSTRUMENT, "-mllvm", "-do-counter-promotion=false",
                     "-Wno-pass-failed");
    /* Older versions apply -fprofile-update to their other kinds of counter alone. */
    if (job->sources.len && job->atomic)
        strv_add_all(&job->flags, "-mllvm", "-instrprof-atomic-counter-update-all");
    /* There is no object to mark, which would have asked for the runtime. */
    const bool makes_binary = job->call->links && !job->call->relocatable;
    /* Nor does mold 1 take it from its archive for marked bitcode. */
    if (makes_binary &&
        (job->sources.len ||
         (job->call->lto && *link_find_input(&job->call->args, llvm_backend.is_instrumented).s)))
        strv_add(&job->flags, "-Wl,-u," LLVM_MARK_SYMBOL);
    return !job->flags.failed || fail_memory(err);
}

/*
 * Clang instruments before it does most of its work, but has no option to stop there. Asked for an
 * inliner that it was built without, it reports an error, skips the costly passes and still writes
 * its bitcode: so it is the bitcode that tells success from failure.
 */
bool llvm_probe(const struct job *job, const struct job_source *source, struct source *into,
                prof_error *err)
{
    struct strv flags = {0};
    strv_add_all(&flags, INSTRUMENT, "-c", "-emit-llvm", "-o", "-", "-g0", "-fno-vectorize",
                 "-fno-slp-vectorize", "-mllvm", "-enable-ml-inliner=release");
    struct buf bitcode = {0};
    struct llvm_listing listing = {0};
    bool ok = cc_compile(job, source, &flags, &bitcode, err);
    if (ok || (llvm_is_bitcode(bitcode.data, bitcode.len) && !proc_interrupted()))
        ok = llvm_bitcode_mark((uint8_t *)bitcode.data, bitcode.len, NULL, &listing, err);
    if (ok)
        ok = llvm_listing_add(&listing, source->given->spelling, job->unit, into, err);
    llvm_listing_clear(&listing);
    buf_free(&bitcode);
    strv_free(&flags);
    return ok;
}

struct llvm_marks llvm_marks_of(const struct job *job)
{
    const unsigned major = job->compiler->major;
    return (struct llvm_marks){major < 18 ? 0 : major < 23 ? 1 : 2, job->package, job->unit};
}

/* Replaces the file, since a compiler cache may hold a hard link to it. */
static bool mark_output(const struct job *job, const struct call_source *source,
                        struct llvm_listing *listing, prof_error *err)
{
    const struct call *call = job->call;
    const struct path path = path_real(call_output(call, source).s);
    const struct llvm_marks marks = llvm_marks_of(job);
    const bool is_binary = call->links && !call->relocatable;
    struct buf file = {0};
    bool ok = fs_read(path.s, SIZE_MAX / 16, &file, err);
    if (ok && !(is_binary ? llvm_binary_mark(&file, &marks, NULL, err)
                          : llvm_object_mark(&file, &marks, listing, err)))
        ok = fail_in(err, path.s);
    if (ok)
        ok = fs_write(path.s, &file, is_binary ? FS_EXECUTABLE : 0, err);
    buf_free(&file);
    return ok;
}

static bool describe_source(const struct job *job, const struct job_source *given,
                            const struct llvm_listing *listing, struct target *unit,
                            prof_error *err)
{
    const char *spelling = given->given->spelling;
    const struct path output = path_without_suffix(call_output(job->call, given->given).s);
    struct source *source = source_put(unit, given->key, given->path);
    if (!source || !variant_put(source, given->context, spelling_portable(job->root, spelling).s,
                                spelling_portable(job->root, output.s).s))
        return fail_memory(err);
    /* A link leaves nothing that tells which source each function came from. */
    if (!(job->call->links ? llvm_probe(job, given, source, err)
                           : llvm_listing_add(listing, spelling, job->unit, source, err)))
        return false;
    vec_each (function, &source->functions)
        if (!shape_add_context(function->shapes.at, given->context))
            return fail_memory(err);
    return true;
}

bool llvm_describe(struct job *job, struct target *unit, prof_error *err)
{
    bool ok = true;
    vec_each (source, &job->sources) {
        struct llvm_listing listing = {0};
        if (ok && (!job->call->links || source == job->sources.at)) /* a link has one output */
            ok = mark_output(job, source->given, &listing, err);
        if (ok && unit)
            ok = describe_source(job, source, &listing, unit, err);
        llvm_listing_clear(&listing);
    }
    return ok;
}
