#include "wrapper/repair/repeat.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "toolchain/registry/registry.h"
#include "wrapper/intercept.h"

void repeat_record_environment(const char *compiler, struct strv *changes)
{
    for (const char *const *name = driver_of(compiler)->variables; *name; name++) {
        const char *value = getenv(*name);
        strv_addf(changes, "%s%s%s", *name, value ? "=" : "", value ? value : "");
    }
}

struct repeat {
    const struct logged_source *logged;
    struct call call;
    struct compiler compiler;
    struct job job;
    struct job_source source;
};

static bool repeat_open(struct repeat *repeat, const struct logged_call *logged, size_t index,
                        prof_error *err)
{
    *repeat = (struct repeat){.logged = &logged->sources.at[index]};
    char *const *words = logged->expanded.len ? logged->expanded.at : logged->argv.at;
    while (words && *words && is_launcher_name(path_base(*words)))
        words++;
    if (!words || !*words || !logged->compiler)
        return fail(err, "too little is on record of its compile");
    if (!driver_of(*words)->parse(words + 1, &repeat->call, err))
        return false;
    if (repeat->call.sources.len != logged->sources.len)
        return fail(err, "the record of its compile is damaged");
    repeat->compiler.path = path_of("%s", logged->compiler);
    repeat->source.given = &repeat->call.sources.at[index];
    repeat->job = (struct job){
        .call = &repeat->call,
        .compiler = &repeat->compiler,
        .root = "/",
        .dir = logged->dir,
        .helper_env = logged->environment.at,
    };
    return true;
}

static void repeat_close(struct repeat *repeat)
{
    job_source_clear(&repeat->source);
    call_clear(&repeat->call);
}

static bool check_input(struct repeat *repeat, prof_error *err)
{
    if (!repeat->logged->input)
        return fail(err, "not all that it reads is on record");
    if (!driver_of(repeat->compiler.path.s)->fingerprint(&repeat->job, &repeat->source, NULL))
        return fail(err, "it, or a file that it includes, is gone");
    if (repeat->source.input != repeat->logged->input)
        return fail(err, "its text or its compiler has changed since it was compiled");
    return true;
}

/* A parallel build may regenerate a header between the check and the compile. */
static bool check_unchanged_since(const struct repeat *repeat, struct timespec start,
                                  prof_error *err)
{
    vec_each (file, &repeat->source.files) {
        const struct path path = path_of("%s/%s", **file == '/' ? "" : repeat->job.dir, *file);
        struct stat info;
        if (stat(path.s, &info) != 0)
            continue; /* such as <built-in> */
        if (info.st_ctim.tv_sec != start.tv_sec ? info.st_ctim.tv_sec > start.tv_sec
                                                : info.st_ctim.tv_nsec > start.tv_nsec)
            return fail(err, "%s is being changed", *file);
    }
    return true;
}

static bool compile(struct repeat *repeat, const char *output, enum repeat_check check,
                    prof_error *err)
{
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    if (check == REPEAT_VERIFIED && !check_input(repeat, err))
        return false;
    const struct driver *driver = driver_of(repeat->compiler.path.s);
    if (driver->compile(&repeat->job, &repeat->source, output, err) &&
        check_unchanged_since(repeat, start, err))
        return true;
    unlink(output);
    return false;
}

bool repeat_is_same(const struct logged_call *call, size_t index, prof_error *err)
{
    struct repeat repeat;
    bool same = repeat_open(&repeat, call, index, err);
    if (same)
        same = check_input(&repeat, err);
    repeat_close(&repeat);
    return same;
}

bool repeat_compile(const struct logged_call *call, size_t index, const char *output,
                    enum repeat_check check, prof_error *err)
{
    struct repeat repeat;
    bool ok = repeat_open(&repeat, call, index, err);
    if (ok)
        ok = compile(&repeat, output, check, err);
    repeat_close(&repeat);
    return ok;
}
