#include "wrapper/effort/effort.h"

#include <string.h>

#include "wrapper/effort/bytecode.h"
#include "wrapper/effort/obstacles.h"
#include "wrapper/effort/relink.h"

static void hold_back(struct wrap *wrap, const char *reason)
{
    if (!wrap->entry.held_back)
        wrap->entry.held_back = strdup(reason);
}

/* False if the call is to stay at `standard`. A package's own LTO needs no second compile. */
static bool choose_use(struct wrap *wrap, enum effort wanted, enum tuning_use *use)
{
    const struct call *call = &wrap->call;
    prof_error why;
    if (wanted < EFFORT_HIGH || !wrap->compiler.toolchain->tuning)
        return false;
    if (call->sources.len && !allows_higher_effort(call, &why)) {
        hold_back(wrap, why.message);
        return false;
    }
    if (wanted == EFFORT_MAX && call->lto) {
        *use = (call->sources.len ? TUNE_BYTECODE : 0) | (call->links ? TUNE_LINK : 0);
        return true;
    }
    *use = TUNE_HOT;
    return wrap->job.is_hot;
}

/* Gives the effort that the added flags stand for. */
static enum effort add_effort_flags(struct wrap *wrap, enum effort wanted)
{
    const struct toolchain *toolchain = wrap->compiler.toolchain;
    if (toolchain->raise_effort && wanted >= EFFORT_HIGH) {
        prof_error why = {0};
        const enum effort reached = toolchain->raise_effort(&wrap->job, wanted, &why);
        if (why.code)
            hold_back(wrap, why.message);
        return reached;
    }
    enum tuning_use use;
    if (!choose_use(wrap, wanted, &use))
        return EFFORT_STANDARD;
    tuning_add_flags(&wrap->compiler, use, &wrap->call.args, &wrap->job.flags);
    return use == TUNE_HOT ? EFFORT_HIGH : EFFORT_MAX;
}

void effort_attempt(struct wrap *wrap)
{
    struct strv *const flags = &wrap->job.flags;
    struct strv standard = {0};
    strv_extend(&standard, flags->at);
    for (enum effort wanted = wrap->session->effort;; wanted = wrap->entry.effort - 1) {
        wrap->entry.effort = add_effort_flags(wrap, wanted);
        attempt_with_fallback(wrap, ATTEMPT_DIRECT);
        if (wrap->entry.outcome != OUTCOME_RETRIED || wrap->entry.effort == EFFORT_STANDARD)
            break;
        hold_back(wrap, path_of("it failed at a higher effort: %s", wrap->entry.reason).s);
        set_outcome(wrap, OUTCOME_OPTIMIZED, NULL);
        strv_free(flags);
        strv_extend(flags, standard.at);
    }
    strv_free(&standard);
}

static bool keep_bytecode(struct wrap *wrap, const struct profile_file *snapshot, prof_error *why)
{
    if (!sources_allow_lto(&wrap->job, why))
        return false;
    vec_each (source, &wrap->job.sources)
        if (!bytecode_keep(&wrap->job, source, snapshot, why))
            return false;
    wrap->entry.effort = EFFORT_MAX;
    return true;
}

void effort_optimize_at_link(struct wrap *wrap, const struct profile_file *snapshot)
{
    const struct call *call = &wrap->call;
    if (wrap->session->effort != EFFORT_MAX || !wrap->compiler.toolchain->tuning || !wrap->ran ||
        wrap->result->ended.status != 0 || wrap->entry.held_back || proc_interrupted())
        return;
    if (call->sources.len ? wrap->entry.outcome != OUTCOME_OPTIMIZED || call->lto : !call->links)
        return;
    prof_error why;
    if (wrap->session->one_in > 1)
        hold_back(wrap, "a build with twins gets no LTO");
    else if (!(call->links ? relink(wrap, snapshot, &why) : keep_bytecode(wrap, snapshot, &why)))
        hold_back(wrap, why.message);
}

const char *effort_forbid_interposition(struct wrap *wrap)
{
    static const char flag[] = "-fno-semantic-interposition";
    struct call *const call = &wrap->call;
    if (!wrap->session->no_interposition || !wrap->compiler.toolchain->tuning ||
        !call->sources.len || !compiles_for_library(call) ||
        last_option(&call->args, "-f*semantic-interposition"))
        return NULL;
    strv_add(&call->options, flag);
    call->codegen = hash_and_str(call->codegen, flag);
    return flag;
}
