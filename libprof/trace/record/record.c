#include "trace/record/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/strv.h"
#include "report/json.h"

static void file_span(const char *dir, const char *name, const char *detail,
                      const struct proc_result *result)
{
    char *text = NULL;
    size_t len = 0;
    struct json json = {.out = open_memstream(&text, &len)};
    if (!json.out)
        return;
    json_object(&json, NULL);
    json_array(&json, "traceEvents");
    json_object(&json, NULL);
    json_str(&json, "ph", "X");
    json_i64(&json, "pid", result->pid);
    json_i64(&json, "tid", result->pid);
    json_u64(&json, "ts", 0);
    json_u64(&json, "dur", result->wall_us);
    json_str(&json, "name", name);
    json_object(&json, "args");
    json_str(&json, "detail", detail);
    json_u64(&json, "cpu_us", result->cpu_us);
    json_u64(&json, "peak_kb", result->peak_kb);
    json_end_object(&json);
    json_end_object(&json);
    json_end_array(&json);
    json_u64(&json, "beginningOfTime", result->start_us);
    json_end_object(&json);
    const struct path path =
        path_of("%s/%" PRIu64 "-%d.json.gz", dir, result->start_us, result->pid);
    gzFile file = fclose(json.out) == 0 ? gzopen(path.s, "wb1e") : NULL;
    if (file) {
        gzfwrite(text, 1, len, file);
        gzclose(file);
    }
    free(text);
}

bool trace_run(const struct trace_build *build, const struct trace_call *call,
               const struct proc *proc, struct proc_result *result, prof_error *err)
{
    if (!proc_run(proc, result, err))
        return false;
    const char *source = call->sources ? call->sources[0] : NULL;
    const char *output = call->output ? call->output : "a.out";
    if (build->level != TRACE_OFF)
        file_span(build->dir, source ? "Compile" : "Link", source ? source : output, result);
    return true;
}

bool trace_wraps_tool(const char *name)
{
    return str_matches(name, "ghc ghc-[0-9]* julia julia-[0-9]* opt opt-[0-9]* llc llc-[0-9]* "
                             "ld.lld ld.lld-[0-9]*");
}

bool trace_run_tool(const struct trace_build *build, const char *program, char *const *argv,
                    struct proc_result *result, prof_error *err)
{
    const struct trace_call call = {.tool = program, .args = argv + 1, .output = argv[0]};
    return trace_run(build, &call, &(struct proc){.argv = argv, .program = program}, result, err);
}
