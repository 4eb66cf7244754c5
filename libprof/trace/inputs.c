#include "trace/inputs.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/fs.h"
#include "trace/read.h"

/* Each thread holds one trace, and more of them would mostly wait to add up their figures. */
enum { MAX_THREADS = 16 };

static bool add_file(struct trace_inputs *inputs, const char *path, size_t label, bool in_folder)
{
    const struct trace_input input = {.path = strdup(path), .label = label, .in_folder = in_folder};
    strv_add(&inputs->sorted_paths, path);
    if (input.path && !inputs->sorted_paths.failed && vec_add(&inputs->files, input))
        return true;
    free(input.path);
    return false;
}

bool trace_inputs_add(struct trace_inputs *inputs, const char *path, prof_error *err)
{
    if (!fs_is_dir(path))
        return add_file(inputs, path, (size_t)(path_base(path) - path), false) || fail_memory(err);
    struct strv paths = {0};
    bool ok = fs_list_files(path, &paths, err);
    for (size_t i = 0; ok && i < paths.len; i++) {
        const size_t label = strlen(path) + strspn(paths.at[i] + strlen(path), "/");
        ok = add_file(inputs, paths.at[i], label, true) || fail_memory(err);
    }
    strv_free(&paths);
    return ok;
}

void trace_inputs_free(struct trace_inputs *inputs)
{
    vec_each (input, &inputs->files) {
        free(input->path);
        free(input->damage);
    }
    vec_free(&inputs->files);
    strv_free(&inputs->sorted_paths);
}

/* The input that has `suffix` in place of that of `path`, or "". */
static struct path sibling(const struct trace_inputs *inputs, const char *path, const char *suffix)
{
    const struct path other = path_of("%s%s", path_without_suffix(path).s, suffix);
    return strv_has_sorted(&inputs->sorted_paths, other.s) ? other : path_of("%s", "");
}

/* A step of a ninja log whose compiler left a trace of its own would otherwise count twice. */
static bool has_own_trace(const struct trace_inputs *inputs, const char *log,
                          const struct trace *trace, const struct trace_span *step)
{
    const struct trace_arg *file = trace_arg(trace, step, trace_find(trace, "file"));
    const struct path output = path_of("%.*s%s", (int)(path_base(log) - log), log,
                                       trace_text(trace, file ? file->text : 0));
    return str_ends(output.s, ".o") && *sibling(inputs, output.s, ".json").s;
}

static bool join_timings(const char *path, struct trace *eventlog, prof_error *err)
{
    struct trace timings = {0};
    const bool ok = trace_read(&timings, path, err);
    if (ok)
        trace_join_ghc_timings(eventlog, &timings);
    trace_free(&timings);
    return ok;
}

static bool load(const struct trace_inputs *inputs, const struct trace_input *input,
                 struct attributed *out, prof_error *err)
{
    const char *path = input->path;
    if (!trace_read(&out->trace, path, err))
        return false;
    if (str_eq(path_base(path), ".ninja_log"))
        vec_filter(step, &out->trace.spans, !has_own_trace(inputs, path, &out->trace, step));
    if (str_ends(path, ".eventlog")) {
        const struct path timings = sibling(inputs, path, ".dump-timings");
        if (*timings.s && !join_timings(timings.s, &out->trace, err))
            return false;
    }
    struct path label = path_of("%s", path + input->label);
    if (str_ends(label.s, ".gz"))
        label = path_without_suffix(label.s);
    if (str_matches(label.s, "?*.json ?*.time-trace ?*.dump-timings ?*.eventlog"))
        label = path_without_suffix(label.s);
    return trace_attribute(out, label.s, err) || fail_in(err, path);
}

struct reading_job {
    struct trace_inputs *inputs;
    trace_visitor *visit;
    void *context;
    atomic_size_t next;
    atomic_bool failed;
    prof_error error; /* belongs to the thread that sets `failed` */
};

static bool read_input(struct reading_job *job, size_t index, struct attributed *attributed,
                       prof_error *err)
{
    struct trace_input *input = &job->inputs->files.at[index];
    /* Such a dump is read with its eventlog. */
    input->skipped |=
        str_ends(input->path, ".dump-timings") && *sibling(job->inputs, input->path, ".eventlog").s;
    if (input->skipped)
        return true;
    if (load(job->inputs, input, attributed, err)) {
        input->skipped = input->is_merged = input->in_folder && attributed->trace.is_merged;
        return input->skipped || job->visit(job->context, index, attributed, err);
    }
    if (!input->in_folder || err->code == PROF_ERROR_MEMORY)
        return false;
    input->skipped = true;
    return err->code == PROF_ERROR_NOT_FOUND || (input->damage = strdup(err->message)) ||
           fail_memory(err);
}

static void *work(void *argument)
{
    struct reading_job *job = argument;
    struct attributed attributed = {0};
    prof_error err;
    for (size_t index; !job->failed && (index = job->next++) < job->inputs->files.len;)
        if (!read_input(job, index, &attributed, &err) && !atomic_exchange(&job->failed, true))
            job->error = err;
    attributed_free(&attributed);
    return NULL;
}

static void run_on_all_cores(struct reading_job *job)
{
    cpu_set_t cores;
    size_t wanted =
        sched_getaffinity(0, sizeof cores, &cores) ? MAX_THREADS : (size_t)CPU_COUNT(&cores);
    if (wanted > job->inputs->files.len)
        wanted = job->inputs->files.len;
    pthread_t helpers[MAX_THREADS - 1];
    size_t started = 0;
    while (started + 1 < wanted && started < COUNT_OF(helpers) &&
           pthread_create(&helpers[started], NULL, work, job) == 0)
        started++;
    work(job);
    while (started)
        pthread_join(helpers[--started], NULL);
}

bool trace_inputs_read(struct trace_inputs *inputs, trace_visitor *visit, void *context,
                       const struct warner *warner, prof_error *err)
{
    strv_sort_unique(&inputs->sorted_paths);
    struct reading_job job = {.inputs = inputs, .visit = visit, .context = context};
    run_on_all_cores(&job);
    if (job.failed)
        return fail_as(err, job.error.code, "%s", job.error.message);
    vec_each (input, &inputs->files) {
        inputs->read += !input->skipped;
        inputs->damaged += input->damage != NULL;
        if (input->damage)
            warn_to(warner, "skipped %s", input->damage);
        if (input->is_merged)
            warn_to(warner, "skipped %s: a merged trace is read only when it is named",
                    input->path);
    }
    return inputs->read || fail_as(err, PROF_ERROR_NOT_FOUND, "no traces found");
}

bool trace_inputs_reread(const struct trace_inputs *inputs, trace_visitor *visit, void *context,
                         prof_error *err)
{
    struct attributed attributed = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->files.len; i++) {
        if (inputs->files.at[i].skipped)
            continue;
        ok = load(inputs, &inputs->files.at[i], &attributed, err);
        if (ok)
            ok = visit(context, i, &attributed, err);
    }
    attributed_free(&attributed);
    return ok;
}
