/* One call of an optimised build. */
#include <stdio.h>

#include "toolchain/registry/registry.h"
#include "wrapper/effort/effort.h"

static bool choose_target(struct compiler *compiler, const struct profile_file *snapshot,
                          prof_error *why)
{
    const char *any = compiler->toolchain->any_target;
    if (profile_file_has_target(snapshot, compiler->target))
        return true;
    if (!any || !profile_file_has_target(snapshot, any))
        return fail(why, "there is no profile for %s", compiler->target);
    snprintf(compiler->target, sizeof compiler->target, "%s", any);
    return true;
}

/* A compiler that found no profile has still acted on the flags that came with it. */
static void check_taken(struct wrap *wrap)
{
    const struct toolchain *toolchain = wrap->compiler.toolchain;
    prof_error why;
    if (wrap->entry.outcome != OUTCOME_OPTIMIZED || wrap->result->ended.status != 0 ||
        !toolchain->check_taken || toolchain->check_taken(&wrap->job, &why))
        return;
    set_outcome(wrap, OUTCOME_RETRIED, why.message);
    attempt(wrap, 0);
}

static bool feed(struct wrap *wrap, const struct profile_file *snapshot, prof_error *why)
{
    if (!snapshot || !choose_target(&wrap->compiler, snapshot, why) || !examine_sources(wrap, why))
        return false;
    return wrap->compiler.toolchain->optimize(&wrap->job, snapshot, why);
}

void wrap_optimize(struct wrap *wrap)
{
    const struct toolchain *toolchain = wrap->compiler.toolchain;
    prof_error why;
    struct profile_file *snapshot = profile_file_open(session_snapshot(wrap->session).s, &why);
    const char *const setting_flag = effort_forbid_interposition(wrap);
    const bool fed = feed(wrap, snapshot, &why);
    if (fed && wrap->job.flags.len) {
        set_outcome(wrap, OUTCOME_OPTIMIZED, NULL);
        strv_add_all(&wrap->job.flags, setting_flag);
        effort_attempt(wrap);
        rescue_link(wrap, ATTEMPT_WITH_FLAGS | ATTEMPT_DIRECT);
        check_taken(wrap);
    } else {
        toolchain->finish(&wrap->job);
        if (!fed && wrap->job.sources.len)
            set_outcome(wrap, OUTCOME_UNTOUCHED, why.message);
        attempt(wrap, 0);
        rescue_link(wrap, 0);
    }
    /* The review of the outputs reports the counters; a failure would leave no program at all. */
    if (link_failed(wrap) && backend_blamed_in(buf_str(&wrap->result->errors)))
        link_without_runtime(wrap, "it links instrumented code",
                             wrap->call.shared || !wrap->call.bare);
    toolchain->finish(&wrap->job);
    if (fed)
        effort_optimize_at_link(wrap, snapshot);
    profile_file_close(snapshot);
}
