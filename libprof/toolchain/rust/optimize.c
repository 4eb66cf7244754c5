/* Handing rustc the profile. */
#include <string.h>

#include "base/fs.h"
#include "profile/merge.h"
#include "toolchain/llvm/llvm.h"
#include "toolchain/llvm/tool.h"
#include "toolchain/rust/rust.h"

/* The crate as LLVM sees it: a job with one source for each of the probe's. */
struct codegen_units {
    struct job job; /* first, since list_functions finds the rest through it */
    struct target probed;
    VEC(struct call_source) names;
};

/* An edit moves functions between codegen units, and several may hold a copy of one. */
static bool list_functions(const struct job *job, const struct job_source *source,
                           struct source *into, prof_error *err)
{
    const struct target *probed = &((const struct codegen_units *)job)->probed;
    vec_each (found, &source_find(probed, source->key)->functions) {
        struct function *function = function_put(into, found->key, found->name);
        if (!function || !shape_put(function, &found->shapes.at->key) ||
            !function_describe(function, found->scope, FUNCTION_SHARED))
            return fail_memory(err);
    }
    return true;
}

static bool add_sources(struct codegen_units *units, uint64_t context)
{
    vec_each (source, &units->probed.sources)
        if (!vec_add(&units->names, (struct call_source){source->variants.at->spelling, "rust"}))
            return false;
    for (size_t i = 0; i < units->names.len; i++) {
        const struct source *source = &units->probed.sources.at[i];
        if (!vec_add(&units->job.sources, (struct job_source){&units->names.at[i], source->path,
                                                              source->key, .context = context}))
            return false;
    }
    return true;
}

static bool check_tool(const struct compiler *compiler, prof_error *err)
{
    struct path tool;
    if (llvm_tool_find(compiler->path.s, compiler->major, &tool, NULL))
        return true;
    return fail(err,
                "this rustc needs llvm-profdata %u or an older one; run 'rustup component add "
                "llvm-tools', or install LLVM %u's tools",
                compiler->major, compiler->major);
}

bool rust_optimize(struct job *job, const struct profile_file *snapshot, prof_error *err)
{
    if (!check_tool(job->compiler, err))
        return false;
    struct codegen_units units = {.job = *job};
    struct path file = {""};
    units.job.sources = (__typeof__(job->sources)){0};
    bool ok = rust_probe(job, &units.probed, err);
    if (ok && !add_sources(&units, job->sources.at->context))
        ok = fail_memory(err);
    if (ok)
        ok = llvm_feed(&units.job, snapshot, list_functions, &file, err);
    job->used = units.job.used;
    job->state = units.job.state;
    /* Changed functions are reported by profctl. */
    if (ok && *file.s)
        strv_add_all(&job->flags, path_of("-Cprofile-use=%s", file.s).s,
                     "-Cllvm-args=-no-pgo-warn-mismatch");
    vec_each (source, &units.probed.sources)
        source_clear(source);
    vec_free(&units.probed.sources);
    vec_free(&units.job.sources);
    vec_free(&units.names);
    return ok;
}

static bool sets_llvm_option(const struct call *call, const char *name)
{
    vec_each (arg, &call->args)
        if (strstr(*arg, "llvm-args=") && strstr(*arg, name))
            return true;
    return false;
}

enum effort rust_raise_effort(struct job *job, enum effort wanted, prof_error *why)
{
    const struct call *call = job->call;
    const char *level = rust_option_value(call, "-Copt-level"),
               *lto = rust_option_value(call, "-Clto");
    if (!level || !str_matches(level, "[23]")) {
        error_set(why, PROF_ERROR_FAILED, "it has -Copt-level=%s", level ? level : "0");
        return EFFORT_STANDARD;
    }
    /* Other work uses what training used little, so less of that counts as cold. */
    if (!sets_llvm_option(call, "-profile-summary-cutoff-hot"))
        strv_add(&job->flags, "-Cllvm-args=-profile-summary-cutoff-hot=999900");
    if (!sets_llvm_option(call, "-pgso"))
        strv_add(&job->flags, "-Cllvm-args=-pgso=false");
    if (wanted != EFFORT_MAX || (!call->links && !str_ends(call->output, ".a")))
        return EFFORT_HIGH;
    if (lto && str_matches(lto, "n no off false")) {
        error_set(why, PROF_ERROR_FAILED, "it has -Clto=%s", lto);
        return EFFORT_HIGH;
    }
    if (!lto)
        strv_add(&job->flags, "-Clto=fat");
    return EFFORT_MAX;
}

/* The profile lasts only for this call, and a missing input would have Cargo repeat it. */
static void drop_dependency(const char *rules_path, const char *profile)
{
    struct buf rules = {0}, kept = {0};
    if (!fs_read(rules_path, SIZE_MAX / 8, &rules, NULL))
        return;
    const char *rest = buf_str(&rules);
    for (const char *found; (found = strstr(rest, profile));) {
        buf_add(&kept, rest, (size_t)(found - rest) - (found > rest && found[-1] == ' '));
        rest = found + strlen(profile);
        rest += str_starts(rest, ":\n") ? 2 : 0;
    }
    buf_add_str(&kept, rest);
    fs_write(rules_path, &kept, 0, NULL);
    buf_free(&rules);
    buf_free(&kept);
}

void rust_finish(struct job *job)
{
    const char *profile = job->flags.len ? str_after(job->flags.at[0], "-Cprofile-use=") : NULL;
    if (profile && job->state)
        drop_dependency(rust_dependency_file(job->call).s, profile);
    llvm_finish(job);
}
