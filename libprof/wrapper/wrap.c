#include "wrapper/wrap.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "record/spelling.h"
#include "record/used.h"
#include "toolchain/registry/registry.h"
#include "wrapper/attempt.h"
#include "wrapper/probe.h"
#include "wrapper/repair/repeat.h"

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

bool wrap_begin(struct wrap *wrap)
{
    const struct command *command = wrap->command;
    prof_error why;
    if (driver_of(command->program.s)->parse(command->args, &wrap->call, &why))
        return wrap->call.builds && begin_job(wrap);
    set_outcome(wrap, OUTCOME_UNTOUCHED, why.message);
    wrap_log(wrap);
    return false;
}

void wrap_end(struct wrap *wrap)
{
    struct job *job = &wrap->job;
    vec_each (source, &job->sources)
        job_source_clear(source);
    vec_free(&job->sources);
    job_clear_additions(job);
    strv_free(&wrap->runtime_flags);
    logged_call_clear(&wrap->entry);
    call_clear(&wrap->call);
}

static void list_files(struct wrap *wrap)
{
    const struct call *call = &wrap->call;
    struct logged_call *entry = &wrap->entry;
    vec_each (source, &wrap->job.sources) {
        const struct path object = path_absolute(call_output(call, source->given).s);
        struct logged_source *logged = source->path ? vec_push(&entry->sources) : NULL;
        if (logged) {
            *logged =
                (struct logged_source){source->path,
                                       source->key,
                                       source->text,
                                       source->context,
                                       entry->added.len && !call->links ? file_digest(object.s) : 0,
                                       source->input};
            source->path = NULL;
        }
        if (!call->links)
            strv_add(&entry->objects, object.s);
    }
    if (!call->links && !call->sources.len && call->output)
        strv_add(&entry->objects, path_absolute(call->output).s);
    for (size_t i = 1; i < call->outputs.len; i++)
        strv_add(&entry->objects, path_absolute(call->outputs.at[i]).s);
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

void wrap_log(struct wrap *wrap)
{
    struct logged_call *entry = &wrap->entry;
    entry->dir = strdup(path_absolute(".").s);
    entry->target = strdup(wrap->compiler.target);
    entry->compiler = strdup(path_absolute(wrap->command->program.s).s);
    if (!wrap->is_probe)
        repeat_record_environment(wrap->command->program.s, &entry->environment);
    strv_extend(&entry->argv, wrap->command->called.at);
    strv_extend(&entry->argv, wrap->command->args);
    for (char *const *arg = wrap->command->args; *arg && !entry->expanded.len; arg++) {
        if (**arg == '@') {
            strv_extend(&entry->expanded, wrap->command->called.at);
            strv_extend(&entry->expanded, wrap->call.args.at);
        }
    }
    if (entry->outcome == OUTCOME_INSTRUMENTED || entry->outcome == OUTCOME_OPTIMIZED) {
        strv_extend(&entry->added, wrap->job.flags.at);
        strv_extend(&entry->added, wrap->runtime_flags.at);
    }
    if (entry->outcome != OUTCOME_PROBE && entry->outcome != OUTCOME_FAILED)
        list_files(wrap);
    digest_outputs(entry);
    if (entry->outcome == OUTCOME_OPTIMIZED && entry->sources.len)
        used_note(wrap->session->log.s, entry->wrote.len ? entry->wrote.at->digest : 0,
                  wrap->job.used.at, wrap->job.used.len, NULL);
    prof_error why;
    if (!log_append(wrap->session->log.s, entry, &why) && !wrap->is_probe)
        buf_printf(&wrap->result->errors, "profctl-cc: warning: this call is not on record: %s\n",
                   why.message);
}

static bool identify(struct wrap *wrap, prof_error *why)
{
    return compiler_identify(wrap->command->program.s, &wrap->call.abi, wrap->session->dir.s,
                             &wrap->compiler, why);
}

/* The runtime is compiled by the linker's C compiler, which must therefore be for the same ABI. */
static bool identify_linker(struct wrap *wrap, prof_error *why)
{
    wrap->linker = wrap->compiler;
    if (!wrap->call.linker)
        return true;
    const struct path program = path_find_program(wrap->call.linker);
    if (!*program.s)
        return fail(why, "its linker, %s, is missing; install a C compiler", wrap->call.linker);
    if (!compiler_identify(program.s, &(struct strv){0}, wrap->session->dir.s, &wrap->linker,
                           why) ||
        !compiler_is_supported(&wrap->linker, why))
        return false;
    if (!str_ends(wrap->compiler.target, strchr(strchr(wrap->linker.target, '-') + 1, '-')))
        return fail(why, "its linker, %s, is not a C compiler for %s", program.s,
                    wrap->compiler.target);
    return true;
}

/* False, with the reason, if this compiler's calls must be left as they are. */
static bool treat(struct wrap *wrap, void (*treatment)(struct wrap *), prof_error *why)
{
    struct path scratch;
    if (!identify(wrap, why) || !compiler_is_supported(&wrap->compiler, why) ||
        !identify_linker(wrap, why) || !fs_make_temp_dir(wrap->session->dir.s, &scratch, why))
        return false;
    wrap->job.scratch_dir = scratch.s;
    wrap->holds_errors = wrap->call.links;
    treatment(wrap);
    wrap->job.scratch_dir = NULL;
    fs_remove_tree(scratch.s, NULL);
    return true;
}

/* False if the call has failed for lack of the runtime. */
static bool run_exempt(struct wrap *wrap)
{
    identify(wrap, NULL);
    set_outcome(wrap, OUTCOME_PLAIN, wrap->call.exempt);
    wrap->holds_errors = wrap->call.links;
    return attempt(wrap, 0) || !backend_blamed_in(buf_str(&wrap->result->errors));
}

void wrap_run(struct wrap *wrap)
{
    const enum build_mode mode = wrap->session->mode;
    prof_error why;
    const bool uses_profile = mode == MODE_INSTRUMENT || mode == MODE_OPTIMIZE;
    const struct driver *driver = driver_of(wrap->command->program.s);
    if (driver->adapt && (uses_profile || wrap->session->one_in > 1))
        driver->adapt(&wrap->call, wrap->session->dir.s,
                      mode == MODE_OPTIMIZE ? wrap->session->effort : EFFORT_STANDARD);
    if (!uses_profile) {
        identify(wrap, NULL);
        attempt(wrap, 0);
    } else if (!(wrap->call.exempt && run_exempt(wrap)) &&
               !treat(wrap, mode == MODE_INSTRUMENT ? wrap_instrument : wrap_optimize, &why)) {
        set_outcome(wrap, OUTCOME_UNTOUCHED, why.message);
        if (mode == MODE_INSTRUMENT && wrap->call.links && !wrap->call.relocatable)
            link_without_runtime(wrap, why.message, wrap->call.shared || !wrap->call.bare);
        else
            attempt(wrap, 0);
    }
    if (wrap->result->ended.status != 0)
        set_outcome(wrap, OUTCOME_FAILED, NULL);
}

static bool may_link_counters(const struct call *call)
{
    bool may = call->inputs.len;
    vec_each (arg, &call->args)
        may = may || str_matches(*arg, "-[Ll]* -Wl,* -Xlinker");
    return may && call->links && !call->relocatable;
}

static void run_probe(struct wrap *wrap)
{
    if (wrap->session->mode == MODE_INSTRUMENT && may_link_counters(&wrap->call))
        treat(wrap, wrap_instrumented_probe, NULL);
    set_outcome(wrap, OUTCOME_PROBE, NULL);
    wrap_log(wrap);
}

/* Puts what a pipe brings into a file under the same descriptor, so that it can be read again. */
static void spool(const char *name)
{
    uint64_t fd = STDIN_FILENO;
    if (!str_matches(name, "- /dev/stdin") &&
        !(str_matches(name, "/dev/fd/* /proc/self/fd/*") && str_to_u64(path_base(name), 10, &fd)))
        return;
    struct buf text = {0};
    const int file = memfd_create("source", MFD_CLOEXEC);
    if (file < 0)
        return;
    fs_read_fd((int)fd, name, SIZE_MAX / 8, &text, NULL);
    fs_write_all(file, text.data, text.len);
    lseek(file, 0, SEEK_SET);
    dup2(file, (int)fd);
    close(file);
    buf_free(&text);
}

static void run_call(struct wrap *wrap)
{
    vec_each (source, &wrap->call.sources)
        spool(source->spelling);
    vec_each (input, &wrap->call.inputs)
        spool(*input);
    wrap->is_probe = is_probe(wrap->session, &wrap->call);
    if (wrap->is_probe) {
        run_probe(wrap);
        return;
    }
    if (session_makes_twins(wrap->session) && !wrap->call.exempt) {
        wrap_with_twin(wrap);
        return;
    }
    wrap_run(wrap);
    if (wrap->ran)
        wrap_log(wrap);
}

bool wrap_call(const struct session *session, const struct command *command, bool colour,
               struct wrap_result *result)
{
    struct wrap wrap = {session, command, colour, .result = result};
    if (wrap_begin(&wrap))
        run_call(&wrap);
    wrap_end(&wrap);
    return wrap.ran;
}
