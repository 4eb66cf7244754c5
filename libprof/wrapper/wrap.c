#include "wrapper/wrap.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "build/spelling.h"
#include "build/used.h"
#include "wrapper/attempt.h"
#include "wrapper/compiler.h"

static bool begin_job(struct wrap *wrap)
{
    const struct session *session = wrap->session;
    wrap->job = (struct job){
        .call = &wrap->call,
        .compiler = &wrap->compiler,
        .root = session->root.s,
        .records_dir = session->records_dir.s,
        .session_dir = session->dir.s,
        .package = hash_str(session->package.s),
        .atomic = session->counters == COUNTERS_ATOMIC,
    };
    vec_each (given, &wrap->call.sources) {
        struct job_source *source = vec_push(&wrap->job.sources);
        if (!source)
            return false;
        source->given = given;
        source->path = strdup(source_name(session->root.s, given->spelling, &source->key).s);
        if (!source->path)
            return false;
    }
    return true;
}

static void end_job(struct job *job)
{
    vec_each (source, &job->sources) {
        free(source->path);
        strv_free(&source->files);
        hazards_clear(&source->hazards);
    }
    vec_free(&job->sources);
    vec_free(&job->used);
    strv_free(&job->flags);
    strv_free(&job->env);
}

static void list_files(struct wrap *wrap)
{
    const struct call *call = &wrap->call;
    struct logged_call *entry = &wrap->entry;
    vec_each (source, &wrap->job.sources) {
        const struct path object = path_absolute(call_output(call, source->given).s);
        struct logged_source *logged = source->path ? vec_push(&entry->sources) : NULL;
        if (logged) {
            *logged = (struct logged_source){
                source->path, source->key, source->text, source->context,
                entry->added.len && !call->links ? file_digest(object.s) : 0};
            source->path = NULL;
        }
        if (!call->links)
            strv_add(&entry->objects, object.s);
    }
    if (!call->links && !call->sources.len && call->output)
        strv_add(&entry->objects, path_absolute(call->output).s);
    if (!call->links)
        return;
    vec_each (input, &call->inputs)
        strv_add(&entry->inputs, path_absolute(*input).s);
    const struct path output = path_absolute(call_output(call, NULL).s);
    if (call->relocatable)
        strv_add(&entry->objects, output.s);
    else
        entry->binary = strdup(output.s);
    entry->shared = call->shared;
}

static void digest_outputs(struct logged_call *entry)
{
    vec_each (object, &entry->objects)
        written_files_add(&entry->wrote, *object);
    if (entry->binary)
        written_files_add(&entry->wrote, entry->binary);
}

static void write_log(struct wrap *wrap)
{
    struct logged_call *entry = &wrap->entry;
    entry->dir = strdup(path_absolute(".").s);
    entry->target = strdup(wrap->compiler.target);
    strv_extend(&entry->argv, wrap->command->called.at);
    strv_extend(&entry->argv, wrap->command->args);
    for (char *const *arg = wrap->command->args; *arg && !entry->expanded.len; arg++) {
        if (**arg == '@') {
            strv_extend(&entry->expanded, wrap->command->called.at);
            strv_extend(&entry->expanded, wrap->call.args.at);
        }
    }
    if (entry->outcome == OUTCOME_INSTRUMENTED || entry->outcome == OUTCOME_OPTIMIZED)
        strv_extend(&entry->added, wrap->job.flags.at);
    if (entry->outcome != OUTCOME_PROBE && entry->outcome != OUTCOME_FAILED)
        list_files(wrap);
    digest_outputs(entry);
    if (entry->outcome == OUTCOME_OPTIMIZED && entry->sources.len)
        used_note(wrap->session->log.s, entry->sources.at->digest, wrap->job.used.at,
                  wrap->job.used.len, NULL);
    log_append(wrap->session->log.s, entry, NULL);
}

static bool identify(struct wrap *wrap, prof_error *why)
{
    return compiler_identify(wrap->command->program.s, &wrap->call.abi, wrap->session->dir.s,
                             &wrap->compiler, why);
}

/* False, with the reason, if this compiler's calls must be left as they are. */
static bool treat(struct wrap *wrap, void (*treatment)(struct wrap *), prof_error *why)
{
    struct path scratch;
    if (!identify(wrap, why) || !compiler_is_supported(&wrap->compiler, why) ||
        !fs_make_temp_dir(wrap->session->dir.s, &scratch, why))
        return false;
    wrap->job.scratch_dir = scratch.s;
    wrap->holds_errors = wrap->call.links;
    treatment(wrap);
    wrap->job.scratch_dir = NULL;
    fs_remove_tree(scratch.s, NULL);
    return true;
}

static void run_in_mode(struct wrap *wrap)
{
    const enum build_mode mode = wrap->session->mode;
    prof_error why;
    if (mode != MODE_INSTRUMENT && mode != MODE_OPTIMIZE) {
        identify(wrap, NULL);
        attempt(wrap, 0);
    } else if (!treat(wrap, mode == MODE_INSTRUMENT ? wrap_instrument : wrap_optimize, &why)) {
        set_outcome(wrap, OUTCOME_UNTOUCHED, why.message);
        attempt(wrap, 0);
    }
    if (wrap->result->ended.status != 0)
        set_outcome(wrap, OUTCOME_FAILED, NULL);
}

static bool may_link_from_tree(const struct call *call)
{
    bool may = false;
    vec_each (arg, &call->args)
        may = may || str_matches(*arg, "-L* *.a");
    return may && call->links && !call->bare && !call->own_profile;
}

static void run_probe(struct wrap *wrap)
{
    set_outcome(wrap, OUTCOME_PROBE, NULL);
    if (wrap->session->mode == MODE_INSTRUMENT && may_link_from_tree(&wrap->call) &&
        begin_job(wrap))
        treat(wrap, wrap_instrumented_probe, NULL);
    write_log(wrap);
}

bool wrap_call(const struct session *session, const struct command *command, bool colour,
               struct wrap_result *result)
{
    struct wrap wrap = {session, command, colour, .result = result};
    prof_error why;
    if (!call_parse(command->args, &wrap.call, &why)) {
        set_outcome(&wrap, OUTCOME_UNTOUCHED, why.message);
        write_log(&wrap);
    } else if (wrap.call.builds && wrap.call.probe) {
        run_probe(&wrap);
    } else if (wrap.call.builds && begin_job(&wrap)) {
        run_in_mode(&wrap);
        if (wrap.ran)
            write_log(&wrap);
    }
    end_job(&wrap.job);
    logged_call_clear(&wrap.entry);
    call_clear(&wrap.call);
    return wrap.ran;
}
