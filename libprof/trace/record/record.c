#include "trace/record/record.h"

#include "trace/record/probe.h"
#include "trace/record/tools.h"

/* With these a driver compiles nothing, shows its command lines, or cannot take more flags. */
#define NO_DETAIL_FLAGS                                                                            \
    "-E -M -MM -fsyntax-only -v -### --verbose --version --help* -wrapper -- - -ftime-report*"

static const struct traced_tool {
    const char *names;
    bool (*record)(struct traced_call *);
} tools[] = {
    {"ghc ghc-[0-9]*", record_ghc},
    {"julia julia-[0-9]*", record_julia},
    {"opt opt-[0-9]* llc llc-[0-9]*", record_opt_or_llc},
    {"ld.lld ld.lld-[0-9]*", record_lld},
};

bool trace_level_parse(const char *name, enum trace_level *level)
{
    const int index = str_index(name, "off spans detail time-report fine");
    *level = (enum trace_level)index;
    return index >= 0;
}

/* These may run the compiler on another machine, or in a server's environment. */
static bool is_distributed(const struct proc *proc)
{
    return str_matches(path_base(path_real(proc->argv[0]).s), "distcc icecc sccache") ||
           (str_eq(path_base(proc->argv[0]), "ccache") && proc->argv[1] &&
            str_matches(path_base(proc->argv[1]), "distcc icecc sccache"));
}

static bool record_compiler(struct traced_call *traced, const struct trace_call *call)
{
    if (traced->build->level < TRACE_DETAIL || !call->detail ||
        ((call->cached || is_distributed(&traced->proc)) && !call->links) ||
        args_match(call->args, NO_DETAIL_FLAGS))
        return traced_run(traced, FLAGS_AT_END);
    return call->detail(traced, call);
}

static const char *subject_of(const struct trace_call *call)
{
    char *const *sources = call->sources;
    if (call->compiles && sources && sources[0] && (!sources[1] || !call->links))
        return sources[0];
    return call->output ? call->output : "a.out";
}

bool trace_run(const struct trace_build *build, const struct trace_call *call,
               const struct proc *proc, struct proc_result *result, prof_error *err)
{
    struct traced_call traced;
    if ((!call->compiles && !call->links) || !traced_begin(&traced, build, proc, err))
        return proc_run(proc, result, err);
    const bool ok = record_compiler(&traced, call);
    if (ok)
        traced_add_call(&traced, call->compiles ? "Compile" : "Link", call->tool, subject_of(call));
    *result = traced.result;
    traced_end(&traced);
    return ok;
}

static const struct traced_tool *find_tool(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (str_matches(path_base(name), tools[i].names))
            return &tools[i];
    return NULL;
}

bool trace_wraps_tool(const char *name)
{
    return find_tool(name) != NULL;
}

bool trace_run_tool(const struct trace_build *build, const char *program, char *const *argv,
                    struct proc_result *result, prof_error *err)
{
    const struct proc proc = {.argv = argv, .program = program};
    const struct traced_tool *tool = find_tool(argv[0]);
    struct traced_call traced;
    if (!tool || !argv[1] || str_matches(argv[1], "--version -version --help -help") ||
        !traced_begin(&traced, build, &proc, err))
        return proc_run(&proc, result, err);
    const bool ok = tool->record(&traced);
    *result = traced.result;
    traced_end(&traced);
    return ok;
}
