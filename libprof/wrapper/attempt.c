#include "wrapper/attempt.h"

#include <string.h>
#include <unistd.h>

#include "toolchain/registry/registry.h"
#include "wrapper/farm/launch.h"

void set_outcome(struct wrap *wrap, enum outcome outcome, const char *reason)
{
    wrap->entry.outcome = outcome;
    free(wrap->entry.reason);
    wrap->entry.reason = reason ? strdup(reason) : NULL;
}

static bool run_traced(struct wrap *wrap, const struct proc *proc, bool launched)
{
    const struct session *session = wrap->session;
    if (wrap->is_probe)
        return proc_run(proc, &wrap->result->ended, NULL);
    const struct path traces = session_traces(session);
    const struct trace_build build = {traces.s, session->cache_dir.s, session->trace_level,
                                      session->root.s};
    struct strv sources = {0};
    vec_each (source, &wrap->call.sources)
        strv_add(&sources, source->spelling);
    const struct trace_call call = {
        .tool = wrap->command->program.s,
        .detail = wrap->compiler.toolchain ? wrap->compiler.toolchain->trace : NULL,
        .major = wrap->compiler.major,
        .compiles = wrap->call.sources.len || !wrap->call.links,
        .links = wrap->call.links,
        .args = wrap->call.args.at,
        .sources = sources.at,
        .output = wrap->call.output,
        .cached = launched && session->mode != MODE_TRACE,
    };
    const bool ok = trace_run(&build, &call, proc, &wrap->result->ended, NULL);
    strv_free(&sources);
    return ok;
}

bool attempt(struct wrap *wrap, unsigned flags)
{
    const bool with_flags = flags & ATTEMPT_WITH_FLAGS;
    const bool held = with_flags || wrap->holds_errors;
    const bool launched = wrap->command->launched && !(flags & ATTEMPT_DIRECT);
    struct strv argv = {0};
    if (launched)
        strv_extend(&argv, wrap->command->front.at);
    else
        strv_add(&argv, wrap->command->program.s);
    strv_extend(&argv, with_flags && wrap->job.args.len ? wrap->job.args.at
                       : wrap->call.rewritten           ? wrap->call.args.at
                                                        : wrap->command->args);
    const char *to_linker = driver_of(wrap->command->program.s)->linker_prefix;
    struct strv env = {0};
    strv_extend(&env, wrap->command->side_outputs.at);
    if (with_flags) {
        strv_extend(&argv, wrap->job.flags.at);
        strv_extend(&env, wrap->job.env.at);
    }
    if (flags & ATTEMPT_WITH_RUNTIME)
        vec_each (flag, &wrap->runtime_flags)
            strv_addf(&argv, "%s%s", to_linker, *flag);
    if (flags & ATTEMPT_LEGIBLE) {
        strv_addf(&argv, "%s-Wl,--no-demangle", to_linker);
        strv_add(&env, "LC_ALL=C");
    }
    if (wrap->call.reads_input)
        lseek(STDIN_FILENO, 0, SEEK_SET);
    if (held && wrap->colour && !wrap->call.sets_colour)
        strv_add(&argv, "-fdiagnostics-color=always");
    buf_clear(&wrap->result->errors);
    const struct proc proc = {
        .argv = argv.at,
        .env = env.at,
        .errors = held ? &wrap->result->errors : NULL,
    };
    const bool complete = !argv.failed && !env.failed &&
                          !(with_flags && (wrap->job.flags.failed || wrap->job.env.failed));
    wrap->ran = complete && run_traced(wrap, &proc, launched);
    strv_free(&argv);
    strv_free(&env);
    return wrap->ran && wrap->result->ended.status == 0;
}

void explain_failure(struct wrap_result *result, const char *cause)
{
    buf_printf(&result->errors, "profctl-cc: %s. Build this package without profctl.\n", cause);
}

struct path first_error(const struct buf *errors)
{
    const char *text = buf_str(errors), *line = strstr(text, "undefined ");
    line = line ? line : strstr(text, "error");
    /* A driver only adds that the linker has failed. */
    if (!line || str_starts(line, "error: ld returned") ||
        str_starts(line, "error: linker command"))
        line = text;
    while (line > text && line[-1] != '\n')
        line--;
    const size_t len = strcspn(line, "\n");
    return path_of("%.*s", len < 400 ? (int)len : 400, line);
}

void attempt_with_fallback(struct wrap *wrap, unsigned flags)
{
    if ((flags & ATTEMPT_DIRECT) && (attempt_on_farm(wrap) || proc_interrupted()))
        return;
    flags |= ATTEMPT_TREATED;
    if (attempt(wrap, flags) || proc_interrupted())
        return;
    const struct path cause = first_error(&wrap->result->errors);
    const bool only_warned = strstr(buf_str(&wrap->result->errors), "-Werror");
    if (!attempt(wrap, ATTEMPT_WITH_RUNTIME))
        return;
    /* The plain compile has judged the warnings; those that only our flags provoke do not count. */
    if (only_warned) {
        strv_add(&wrap->job.flags, "-w");
        if (attempt(wrap, flags) || proc_interrupted() || !attempt(wrap, ATTEMPT_WITH_RUNTIME))
            return;
    }
    set_outcome(wrap, OUTCOME_RETRIED, cause.s);
}

bool examine_sources(struct wrap *wrap, prof_error *why)
{
    const struct call *call = &wrap->call;
    if (call->exempt)
        return fail(why, "%s", call->exempt);
    if (call->untouched)
        return fail(why, call->untouched[0] == '-' ? "it has %s" : "%s", call->untouched);
    if (call->bare)
        return fail(why, "it is linked without the C library's start-up code");
    bool has_resolver = false;
    vec_each (source, &wrap->job.sources) {
        if (!wrap->compiler.toolchain->driver->fingerprint(&wrap->job, source, why))
            return false;
        if (call->modules && source->hazards.uses_modules)
            return fail(why, "it uses modules");
        has_resolver |= source->hazards.has_resolver;
        strv_extend(&wrap->entry.early, source->hazards.early.at);
        strv_extend(&wrap->entry.inlines, source->hazards.inlines.at);
    }
    return !has_resolver || fail(why, "it has an IFUNC resolver");
}
