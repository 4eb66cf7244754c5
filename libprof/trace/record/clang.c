/* Clang: -ftime-trace. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "trace/record/probe.h"
#include "trace/record/tools.h"

enum { FIRST_TRACED_CLANG = 14, FIRST_TO_TAKE_A_FOLDER = 16, MAX_TRACE_BYTES = 1 << 30 };

/* These trace already, or copy the command line into an output. */
#define LEAVE_ALONE_FLAGS                                                                          \
    "-ftime-trace* -[fg]record-command-line -[fg]record-gcc-switches -fembed-bitcode* "            \
    "-gcodeview* -MJ* -gen-cdb-fragment-path --driver-mode=cl -cc1*"
#define C_FAMILY_SOURCES "*.[cCimM] *.cc *.cp *.cpp *.cxx *.c++ *.CPP *.ii *.mm"
#define OTHER_INPUTS "*.[hHmMi] *.hh *.h[px+][px+] *.mm *.ii *.ll *.bc *.cu *.cl *.cppm"
/* With these, it is hard to tell where an older Clang puts its traces. */
#define UNUSUAL_OUTPUT_FLAGS                                                                       \
    "-save-temps* --save-temps* -working-directory* --precompile --analyze -emit-ast -arch "       \
    "--offload* -fopenmp-targets=* *-header -xcuda cuda -xhip hip -fmodules-ts"

static bool all_match(char *const *words, const char *patterns)
{
    for (; words && *words; words++)
        if (!str_matches(*words, patterns))
            return false;
    return true;
}

static struct path trace_beside(const char *output)
{
    const char *dot = strrchr(path_base(output), '.');
    return path_of("%.*s.json", (int)(dot ? (size_t)(dot - output) : strlen(output)), output);
}

static bool is_free_name(const char *path)
{
    struct stat info;
    return lstat(path, &info) != 0 && access(path_dir(path).s, W_OK) == 0;
}

/*
 * Before version 16, Clang writes OUTPUT.json beside each output, be that a temporary file. Lists
 * those that will not land in TMPDIR; false if one might take the place of a file of the user's.
 */
static bool predict_strays(const struct trace_call *call, struct strv *strays)
{
    if (!all_match(call->sources, C_FAMILY_SOURCES) || args_match(call->args, UNUSUAL_OUTPUT_FLAGS))
        return false;
    if (!call->output && args_match(call->args, OTHER_INPUTS))
        return false;
    if (call->links)
        return true;
    if (call->output && (str_matches(call->output, "- *.json /dev/* /proc/*") || !*call->output))
        return false;
    if (call->output)
        strv_add(strays, trace_beside(call->output).s);
    for (char *const *source = call->sources; !call->output && source && *source; source++)
        strv_add(strays, trace_beside(path_base(*source)).s);
    bool all_free = strays->len && !strays->failed;
    for (size_t i = 0; i < strays->len; i++)
        all_free = all_free && is_free_name(strays->at[i]);
    return all_free;
}

static void take_stray(const struct traced_call *traced, const char *path, size_t number)
{
    struct buf text = {0};
    if (fs_read(path, MAX_TRACE_BYTES, &text, NULL) &&
        str_starts(buf_str(&text), "{\"traceEvents\":[")) {
        unlink(path);
        fs_write(traced_part(traced, path_of("stray-%zu.json", number).s).s, &text, 0, NULL);
    }
    buf_free(&text);
}

static void add_time_trace(struct traced_call *traced, const struct trace_call *call,
                           struct strv *strays)
{
    const bool takes_folder = call->major >= FIRST_TO_TAKE_A_FOLDER;
    if (!call->sources || !call->sources[0] || (!takes_folder && !predict_strays(call, strays)) ||
        !traced_open_parts(traced)) {
        strv_free(strays);
        return;
    }
    strv_add(&traced->flags, "--start-no-unused-arguments");
    if (takes_folder) {
        strv_addf(&traced->flags, "-ftime-trace=%s/", traced->parts.s);
    } else {
        strv_add(&traced->flags, "-ftime-trace");
        strv_addf(&traced->env, "TMPDIR=%s", traced->parts.s);
    }
    strv_addf(&traced->flags, "-ftime-trace-granularity=%u", traced_granularity(traced));
    strv_add(&traced->flags, "--end-no-unused-arguments");
    strv_add(&traced->env, "CCACHE_DISABLE=1");
}

bool record_clang(struct traced_call *traced, const struct trace_call *call)
{
    struct strv strays = {0};
    if (call->major >= FIRST_TRACED_CLANG &&
        !(call->compiles && args_match(call->args, LEAVE_ALONE_FLAGS))) {
        if (call->compiles)
            add_time_trace(traced, call, &strays);
        if (call->links)
            trace_driver_link(traced, call);
    }
    const bool ok = traced_run(traced, FLAGS_AT_END);
    for (size_t i = 0; i < strays.len; i++)
        take_stray(traced, strays.at[i], i);
    if (ok)
        traced_add_parts(traced, call->sources);
    strv_free(&strays);
    return ok;
}
