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
static bool choose_use(struct wrap *wrap, enum tuning_use *use)
{
    const struct call *call = &wrap->call;
    prof_error why;
    if (wrap->session->effort < EFFORT_HIGH || !wrap->compiler.toolchain->tuning)
        return false;
    if (call->sources.len && !allows_higher_effort(call, &why)) {
        hold_back(wrap, why.message);
        return false;
    }
    if (wrap->session->effort == EFFORT_MAX && call->lto) {
        *use = (call->sources.len ? TUNE_BYTECODE : 0) | (call->links ? TUNE_LINK : 0);
        return true;
    }
    *use = TUNE_HOT;
    return wrap->job.is_hot;
}

void effort_attempt(struct wrap *wrap)
{
    enum tuning_use use;
    struct strv *const flags = &wrap->job.flags;
    if (choose_use(wrap, &use)) {
        struct strv standard = {0};
        strv_extend(&standard, flags->at);
        tuning_add_flags(wrap->compiler.toolchain->tuning, use, &wrap->call.args, flags);
        attempt_with_fallback(wrap, ATTEMPT_DIRECT);
        if (wrap->entry.outcome != OUTCOME_RETRIED) {
            wrap->entry.effort = use == TUNE_HOT ? EFFORT_HIGH : EFFORT_MAX;
            strv_free(&standard);
            return;
        }
        hold_back(wrap, path_of("it failed at a higher effort: %s", wrap->entry.reason).s);
        set_outcome(wrap, OUTCOME_OPTIMIZED, NULL);
        strv_free(flags);
        *flags = standard;
    }
    attempt_with_fallback(wrap, ATTEMPT_DIRECT);
    wrap->entry.effort = EFFORT_STANDARD;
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
