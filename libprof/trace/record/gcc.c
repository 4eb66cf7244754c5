/* GCC: the plugin, or else -ftime-report on request. */
#include <unistd.h>

#include "base/fs.h"
#include "gcc-plugin/protocol.h"
#include "trace/read.h"
#include "trace/record/output.h"
#include "trace/record/probe.h"
#include "trace/record/tools.h"

static struct path find_plugin(const struct traced_call *traced, char *const *question)
{
    struct path cache = path_of("%s/gcc-plugins", traced->build->cache_dir), plugin;
    if (!*traced->build->cache_dir || !fs_make_dirs(cache.s, 0755, NULL) ||
        access(cache.s, W_OK) != 0)
        cache = path_of("%s", traced->build->dir);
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

static bool add_plugin(struct traced_call *traced, const struct trace_call *call)
{
    if (uses_other_cc1(call->args) || args_match(call->args, "-Q"))
        return false;
    const char *compiler_path = getenv("COMPILER_PATH"), *prefix = getenv("GCC_EXEC_PREFIX");
    const char *const question[] = {"plugin", call->tool, compiler_path ? compiler_path : "",
                                    prefix ? prefix : "", NULL};
    const struct path plugin = probe_once(traced, (char *const *)question, find_plugin);
    if (access(plugin.s, R_OK) != 0 || !traced_open_parts(traced))
        return false;
    strv_addf(&traced->flags, "-fplugin=%s", plugin.s);
    strv_addf(&traced->env, TRACE_PARTS_VARIABLE "=%s", traced->parts.s);
    strv_addf(&traced->env, TRACE_GRANULARITY_VARIABLE "=%u", traced_granularity(traced));
    strv_add(&traced->env, "CCACHE_DISABLE=1");
    return true;
}

static bool run_with_time_report(struct traced_call *traced, const struct trace_call *call)
{
    strv_add(&traced->flags, "-ftime-report");
    strv_add(&traced->env, "CCACHE_DISABLE=1");
    if (!traced->proc.errors && output_wants_colour() &&
        !args_match(call->args, "-f*diagnostics-color -f*=never -fdiagnostics-plain-output"))
        strv_add(&traced->flags, "-fdiagnostics-color=always");
    struct buf mixed = {0}, diagnostics = {0};
    struct buf *errors = traced->proc.errors ? traced->proc.errors : &diagnostics;
    traced->proc.errors = &mixed;
    const bool ok = traced_run(traced, FLAGS_AT_END);

    output_strip_time_reports(&mixed, errors);
    fs_write_all(STDERR_FILENO, diagnostics.data, diagnostics.len);
    struct trace report = {0};
    if (ok && trace_parse(&report, buf_str(&mixed), mixed.len, NULL))
        trace_import(&traced->trace, &report, 0, traced->thread);
    trace_free(&report);
    buf_free(&mixed);
    buf_free(&diagnostics);
    return ok;
}

static bool run_with_plugin(struct traced_call *traced, const struct trace_call *call)
{
    const size_t errors_before = traced->proc.errors ? traced->proc.errors->len : 0;
    if (!traced_run(traced, FLAGS_AT_END))
        return false;
    if (traced->result.status == 0 || !fs_exists(traced_part(traced, TRACE_PLUGIN_CRASHED).s)) {
        traced_add_parts(traced, call->sources);
        return true;
    }
    if (traced->proc.errors && traced->proc.errors->data)
        traced->proc.errors->data[traced->proc.errors->len = errors_before] = '\0';
    strv_free(&traced->flags);
    return traced_run(traced, FLAGS_AT_END);
}

bool record_gcc(struct traced_call *traced, const struct trace_call *call)
{
    if (call->links && args_match(call->args, "-fuse-ld=lld -B*"))
        trace_driver_link(traced, call);
    /* A link needs the plugin too: GCC compiles there if any object was built with -flto. */
    if (add_plugin(traced, call))
        return run_with_plugin(traced, call);
    const bool reports =
        traced->build->level >= TRACE_TIME_REPORT && call->compiles &&
        !args_match(call->args, "-Q -fdiagnostics-format=* -fdiagnostics-*-output=*");
    if (!(reports ? run_with_time_report(traced, call) : traced_run(traced, FLAGS_AT_END)))
        return false;
    traced_add_parts(traced, NULL);
    return true;
}
