/*
 * One call of a build with twins. It is carried out twice, with the same output: first as in an
 * instrumented build, whose result is taken away, and then as the build is to get it.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/registry/registry.h"
#include "twin/carry.h"
#include "twin/objects.h"
#include "wrapper/attempt.h"

enum { STATUS_SIGNAL = 128 };

/* A call with a session and arguments of its own. */
struct pass {
    struct session session;
    struct command command;
    struct strv args;
    struct wrap wrap;
};

struct twin_call {
    struct wrap *asked;
    const struct driver *driver;
    struct pass twin, visible;
    struct path scratch, objects_dir;
    struct strv outputs;
    prof_error why; /* there is no twin; only while `has_twin` is false */
    bool makes_binary, has_twin;
};

static struct path kept_output(const struct twin_call *both, size_t index)
{
    if (both->driver->twin_arguments)
        return path_of("%s", both->twin.wrap.call.output);
    return path_of("%s/twin-%zu", both->scratch.s, index);
}

static void list_outputs(const struct call *call, struct strv *outputs)
{
    if (call->links)
        strv_add(outputs, call_output(call, NULL).s);
    else
        vec_each (source, &call->sources)
            strv_add(outputs, call_output(call, source).s);
}

static bool begin_pass(struct pass *pass, const struct wrap *asked, char *const *args)
{
    pass->command = *asked->command;
    pass->command.args = args;
    pass->wrap =
        (struct wrap){&pass->session, &pass->command, asked->colour, .result = asked->result};
    return wrap_begin(&pass->wrap);
}

static bool has_passed(const struct wrap *wrap)
{
    return wrap->ran && wrap->result->ended.status == 0;
}

/* The build is to hear everything once, from the other pass. */
static void run_in_silence(struct wrap *wrap)
{
    const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(null, STDOUT_FILENO);
    dup2(null, STDERR_FILENO);
    wrap_run(wrap);
    dup2(out, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    close(null);
    close(out);
    close(errors);
}

static bool take_output(const char *output, const char *kept, prof_error *why)
{
    struct stat info;
    struct buf content = {0};
    if (lstat(output, &info) != 0 || !S_ISREG(info.st_mode))
        return fail(why, "its output is not a regular file");
    bool ok = fs_read(output, SIZE_MAX / 8, &content, why);
    unlink(output);
    if (ok)
        ok = fs_write(kept, &content, 0, why);
    buf_free(&content);
    return ok;
}

static bool judge_twin(const struct twin_call *both, prof_error *why)
{
    const struct wrap *wrap = &both->twin.wrap;
    const struct logged_call *entry = &wrap->entry;
    if (!has_passed(wrap))
        return fail(why, "its twin does not build: %s", first_error(&wrap->result->errors).s);
    if (both->makes_binary ? entry->binary_id : entry->unit || !wrap->call.sources.len)
        return true;
    return fail(why, "%s", entry->reason && *entry->reason ? entry->reason : "it has no counters");
}

static bool choose_twin_arguments(struct twin_call *both, prof_error *why)
{
    const struct call *call = &both->asked->call;
    struct strv *args = &both->twin.args;
    if (both->driver->twin_arguments) {
        both->driver->adapt(&both->asked->call, both->asked->session->dir.s, EFFORT_STANDARD);
        both->driver->twin_arguments(call, both->objects_dir.s, args);
        return !args->failed || fail_memory(why);
    }
    size_t replaced = 0;
    if (call->links)
        replaced = twin_link_arguments(both->objects_dir.s, both->scratch.s, &call->args, args);
    else
        strv_extend(args, both->asked->command->args);
    /* Its symbols stay, whatever -s says, since they show whether it is fit. */
    if (both->makes_binary)
        strv_add(args, "-Wl,--strip-debug");
    if (!replaced && !call->sources.len)
        return fail(why, "none of its objects could be instrumented");
    return !(args->failed || both->outputs.failed) || fail_memory(why);
}

static bool make_twin(struct twin_call *both, prof_error *why)
{
    struct pass *pass = &both->twin;
    const char *untouched = both->asked->call.untouched;
    if (!both->driver->makes_twins)
        return fail(why, "its compiler cannot make twins");
    if (untouched)
        return fail(why, *untouched == '-' ? "it has %s" : "%s", untouched);
    if (!fs_make_dirs(both->objects_dir.s, 0755, why))
        return false;
    if (!fs_exists(pass->session.log.s) && !log_begin_period(pass->session.log.s, why))
        return false;
    if (!fs_make_temp_dir(pass->session.dir.s, &both->scratch, why))
        return false;
    if (!choose_twin_arguments(both, why))
        return false;
    if (!begin_pass(pass, both->asked, pass->args.at))
        return fail_memory(why);
    if (pass->wrap.call.sources.len && !both->driver->twin_arguments)
        strv_add(&pass->wrap.job.flags, "-g0");
    run_in_silence(&pass->wrap);
    bool ok = judge_twin(both, why);
    if (!has_passed(&pass->wrap))
        return false;
    wrap_log(&pass->wrap);
    for (size_t i = 0; i < both->outputs.len && !both->driver->twin_arguments; i++)
        ok &= take_output(both->outputs.at[i], kept_output(both, i).s, ok ? why : NULL);
    return ok;
}

/* The `extra` arguments are given to the compiler, but not logged as the build's. */
static bool run_visible(struct twin_call *both, const struct strv *extra)
{
    struct pass *pass = &both->visible;
    char *const *args = both->asked->command->args;
    wrap_end(&pass->wrap); /* of a link that failed with its twin */
    strv_free(&pass->args);
    strv_extend(&pass->args, args);
    strv_extend(&pass->args, extra ? extra->at : NULL);
    if (!begin_pass(pass, both->asked, args) || pass->args.failed)
        return false;
    pass->command.args = pass->args.at;
    /* Such a call may be run with its own copy of the arguments. */
    for (size_t i = 0; extra && pass->wrap.call.linker && i < extra->len; i++) {
        strv_addf(&pass->wrap.call.args, "%s%s", both->driver->linker_prefix, extra->at[i]);
        pass->wrap.call.rewritten = true;
    }
    pass->wrap.holds_errors = extra != NULL;
    wrap_run(&pass->wrap);
    pass->command.args = args;
    return has_passed(&pass->wrap);
}

static bool link_with_twin(struct twin_call *both, prof_error *why)
{
    const struct wrap *twin = &both->twin.wrap;
    const struct path file = kept_output(both, 0);
    const struct carry_request request = {
        .twin = file.s,
        .compiler = twin->linker.path.s,
        .abi_flags = twin->call.linker ? NULL : twin->call.abi.at,
        .backtrace_symbols = both->driver->backtrace_symbols,
        .session_dir = twin->session->dir.s,
        .scratch_dir = both->scratch.s,
        .library = twin->call.shared,
        .one_in = both->asked->session->one_in,
    };
    struct strv flags = {0};
    bool ok = twin_link_flags(&request, &flags, why);
    if (ok && !run_visible(both, &flags))
        ok = fail(why, "it does not link with its twin: %s", first_error(&twin->result->errors).s);
    strv_free(&flags);
    return ok && twin_seal(&request, both->outputs.at[0], &both->visible.wrap.entry.service, why);
}

static bool keep_twin_objects(struct twin_call *both, prof_error *why)
{
    for (size_t i = 0; i < both->outputs.len; i++)
        if (!twin_object_keep(both->objects_dir.s, both->outputs.at[i], kept_output(both, i).s,
                              why))
            return false;
    return true;
}

/* The log has one entry for the call: what the build got, with the twin's counters to its name. */
static void credit_twin(struct twin_call *both)
{
    const struct wrap *twin = &both->twin.wrap;
    struct wrap *visible = &both->visible.wrap;
    const bool is_plain = visible->entry.outcome != OUTCOME_OPTIMIZED;
    if (!both->has_twin) {
        if (both->makes_binary)
            visible->entry.no_twin = strdup(both->why.message);
        else if (is_plain && visible->call.sources.len)
            set_outcome(visible, OUTCOME_UNTOUCHED, both->why.message);
        return;
    }
    visible->entry.unit = twin->entry.unit;
    visible->entry.binary_id = twin->entry.binary_id;
    if (!is_plain)
        return;
    set_outcome(visible, OUTCOME_INSTRUMENTED, NULL);
    strv_free(&visible->job.flags);
    for (size_t i = 0; i < visible->job.sources.len && i < twin->job.sources.len; i++) {
        visible->job.sources.at[i].text = twin->job.sources.at[i].text;
        visible->job.sources.at[i].context = twin->job.sources.at[i].context;
    }
}

static void run_both(struct twin_call *both)
{
    struct wrap *asked = both->asked;
    both->has_twin = make_twin(both, &both->why);
    if (both->has_twin && both->makes_binary && !proc_interrupted())
        both->has_twin = link_with_twin(both, &both->why);
    if (proc_interrupted()) {
        asked->result->ended = (struct proc_result){.status = STATUS_SIGNAL + proc_interrupted(),
                                                    .signal = proc_interrupted()};
        asked->ran = true;
        return;
    }
    if (!both->has_twin || !both->makes_binary) {
        const bool passed = run_visible(both, NULL);
        if (passed && both->has_twin)
            both->has_twin = keep_twin_objects(both, &both->why);
    }
    if (has_passed(&both->visible.wrap))
        credit_twin(both);
    asked->ran = both->visible.wrap.ran;
    if (asked->ran)
        wrap_log(&both->visible.wrap);
}

void wrap_with_twin(struct wrap *wrap)
{
    const struct session *session = wrap->session;
    struct twin_call both = {
        .asked = wrap,
        .driver = driver_of(wrap->command->program.s),
        .twin.session = *session,
        .visible.session = *session,
        .objects_dir = twin_objects_dir(session->records_dir.s, session->log.s),
        .makes_binary = wrap->call.links && !wrap->call.relocatable,
    };
    /* With a log of their own, the twins' links are repaired without touching the build's files. */
    both.twin.session.log = path_of("%s/log", both.objects_dir.s);
    both.twin.session.trace_level = TRACE_OFF;
    if (session->counters == COUNTERS_AUTO)
        both.twin.session.counters = COUNTERS_SINGLE;
    both.visible.session.mode = session->optimized_too ? MODE_OPTIMIZE : MODE_PLAIN;
    /* The greatest effort links once more, from the build's own arguments, which lack the twin. */
    if (session->effort == EFFORT_MAX)
        both.visible.session.effort = EFFORT_HIGH;
    list_outputs(&wrap->call, &both.outputs);
    run_both(&both);
    wrap_end(&both.twin.wrap);
    wrap_end(&both.visible.wrap);
    strv_free(&both.twin.args);
    strv_free(&both.visible.args);
    strv_free(&both.outputs);
    if (*both.scratch.s)
        fs_remove_tree(both.scratch.s, NULL);
}
