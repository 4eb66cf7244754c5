/* GCC: the plugin, or else -ftime-report on request. */
#include <unistd.h>

#include "base/fs.h"
#include "gcc-plugin/protocol.h"
#include "trace/read.h"
#include "trace/record/output.h"
#include "trace/record/probe.h"
#include "trace/record/sift.h"
#include "trace/record/tools.h"

static struct path find_plugin(const struct recording *rec, char *const *question)
{
    struct path cache = path_of("%s/gcc-plugins", rec->build->cache_dir), plugin;
    if (!*rec->build->cache_dir || !fs_make_dirs(cache.s, 0755, NULL) || access(cache.s, W_OK) != 0)
        cache = path_of("%s", rec->build->dir);
    const struct path script = path_private("gcc-plugin/find-plugin");
    const char *const argv[] = {"/bin/sh", script.s, question[1], cache.s, "g++", "c++", NULL};
    probe_run((char *const *)argv, NULL, &plugin);
    return plugin;
}

/* A plugin fits one build of the compiler proper, and -B can name another. */
static bool uses_other_cc1(char *const *args)
{
    for (; args && *args; args++) {
        const char *prefix = str_eq(*args, "-B") ? args[1] : str_after(*args, "-B");
        if (prefix &&
            (fs_exists(path_of("%s/cc1", prefix).s) || fs_exists(path_of("%scc1", prefix).s)))
            return true;
    }
    return false;
}

static bool add_plugin(struct recording *rec, const struct trace_call *call)
{
    if (uses_other_cc1(call->args) || args_match(call->args, "-Q"))
        return false;
    const char *compiler_path = getenv("COMPILER_PATH"), *prefix = getenv("GCC_EXEC_PREFIX");
    const char *const question[] = {"plugin", call->tool, compiler_path ? compiler_path : "",
                                    prefix ? prefix : "", NULL};
    const struct path plugin = probe_once(rec, (char *const *)question, find_plugin);
    if (access(plugin.s, R_OK) != 0 || !recording_open_parts(rec))
        return false;
    strv_addf(&rec->flags, "-fplugin=%s", plugin.s);
    strv_addf(&rec->env, TRACE_PARTS_VARIABLE "=%s", rec->parts.s);
    strv_addf(&rec->env, TRACE_GRANULARITY_VARIABLE "=%u", recording_granularity(rec));
    strv_add(&rec->env, "CCACHE_DISABLE=1");
    return true;
}

static bool run_with_time_report(struct recording *rec, const struct trace_call *call,
                                 const struct proc *proc, prof_error *err)
{
    strv_add(&rec->flags, "-ftime-report");
    strv_add(&rec->env, "CCACHE_DISABLE=1");
    if (!proc->errors && output_wants_colour() &&
        !args_match(call->args, "-f*diagnostics-color -f*=never -fdiagnostics-plain-output"))
        strv_add(&rec->flags, "-fdiagnostics-color=always");
    struct buf mixed = {0}, diagnostics = {0};
    struct proc collecting = *proc;
    collecting.errors = &mixed;
    const bool ok = recording_run(rec, &collecting, FLAGS_AT_END, err);

    sift_time_reports(&mixed, proc->errors ? proc->errors : &diagnostics);
    fs_write_all(STDERR_FILENO, diagnostics.data, diagnostics.len);
    struct trace report = {0};
    if (ok && trace_parse(&report, buf_str(&mixed), mixed.len, NULL))
        trace_import(&rec->trace, &report, 0, rec->thread);
    trace_free(&report);
    buf_free(&mixed);
    buf_free(&diagnostics);
    return ok;
}

static bool run_with_plugin(struct recording *rec, const struct trace_call *call,
                            const struct proc *proc, prof_error *err)
{
    const size_t errors_before = proc->errors ? proc->errors->len : 0;
    if (!recording_run(rec, proc, FLAGS_AT_END, err))
        return false;
    if (rec->result.status == 0 || !fs_exists(recording_part(rec, TRACE_PLUGIN_CRASHED).s)) {
        recording_add_parts(rec, call->sources);
        return true;
    }
    if (proc->errors && proc->errors->data)
        proc->errors->data[proc->errors->len = errors_before] = '\0';
    strv_free(&rec->flags);
    return recording_run(rec, proc, FLAGS_AT_END, err);
}

bool record_gcc(struct recording *rec, const struct trace_call *call, const struct proc *proc,
                prof_error *err)
{
    if (call->links && args_match(call->args, "-fuse-ld=lld -B*"))
        trace_driver_link(rec, call);
    /* A link needs the plugin too: GCC compiles there if any object was built with -flto. */
    if (add_plugin(rec, call))
        return run_with_plugin(rec, call, proc, err);
    const bool reports =
        rec->build->level >= TRACE_TIME_REPORT && call->compiles &&
        !args_match(call->args, "-Q -fdiagnostics-format=* -fdiagnostics-*-output=*");
    if (!(reports ? run_with_time_report(rec, call, proc, err)
                  : recording_run(rec, proc, FLAGS_AT_END, err)))
        return false;
    recording_add_parts(rec, NULL);
    return true;
}
