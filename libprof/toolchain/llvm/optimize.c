/* Handing Clang the profile: the whole build's if that says the right thing, else an excerpt. */
#include <fcntl.h>
#include <unistd.h>

#include "match/match.h"
#include "toolchain/llvm/build_profdata.h"
#include "toolchain/llvm/llvm.h"
#include "toolchain/llvm/names.h"

/* Above those that make's jobserver and shell scripts use. */
enum { PROFILE_DESCRIPTOR = 200 };

struct feeder {
    struct matcher matcher;
    llvm_lister *list;
    struct llvm_naming naming;
    struct path known_then;
    struct llvm_text text;
    VEC(uint64_t) asked; /* the entry key of every function that Clang will look up */
    struct buf name;
    prof_error *err;
};

/*
 * Base names let one file serve a build wherever it lies. But ThinLTO finds a call target in
 * another source only by its full name.
 */
static bool base_names_suffice(const struct job *job)
{
    vec_each (source, &job->sources)
        for (const struct job_source *earlier = job->sources.at; earlier < source; earlier++)
            if (str_eq(path_base(source->given->spelling), path_base(earlier->given->spelling)))
                return false;
    return !job->call->lto;
}

/* Other sources may not have been compiled yet, so their spelling is inferred from this one's. */
static void learn_spelling(struct feeder *feeder, const struct job_source *source,
                           const struct source *own)
{
    const struct variant *then = variant_find(own, source->context);
    then = then ? then : own->variants.at;
    feeder->known_then = path_of("%s", then ? then->spelling : own->path);
    feeder->naming.known_then = feeder->known_then.s;
    feeder->naming.known_now = source->given->spelling;
}

/* The source's own functions, under the keys that the profile has for them. */
static bool name_own_callees(struct feeder *feeder, const struct job_source *source,
                             const struct source *wanted, struct map *newcomers)
{
    const struct source *own;
    if (!matcher_find_source(&feeder->matcher, source, &own, feeder->err))
        return false;
    if (own)
        learn_spelling(feeder, source, own);
    vec_each (function, &wanted->functions) {
        llvm_name_in(&feeder->naming, source->given->spelling, function, &feeder->name);
        if (own && function_find(own, function->key))
            llvm_text_name_callee(&feeder->text, function_target_key(own, function), &feeder->name);
        else if (function->scope && !map_put(newcomers, function->key))
            return fail_memory(feeder->err);
    }
    return true;
}

/* A static target that is new to this source has moved here with its callers. */
static bool name_callee(struct feeder *feeder, const struct job_source *source,
                        const struct map *newcomers, uint64_t target_key)
{
    struct callee callee;
    if (map_get(&feeder->text.callees, target_key))
        return true;
    if (!matcher_find_callee(&feeder->matcher, target_key, &callee, feeder->err))
        return false;
    if (!callee.function)
        return true;
    if (map_get(newcomers, callee.function->key))
        llvm_name_in(&feeder->naming, source->given->spelling, callee.function, &feeder->name);
    else
        llvm_name_of(&feeder->naming, callee.source, callee.function, &feeder->name);
    llvm_text_name_callee(&feeder->text, target_key, &feeder->name);
    return true;
}

static bool name_callees(struct feeder *feeder, const struct job_source *source,
                         const struct source *wanted)
{
    struct map newcomers = {0};
    bool ok = name_own_callees(feeder, source, wanted, &newcomers);
    vec_each (function, &wanted->functions) {
        vec_each (shape, &function->shapes) {
            const size_t first_call = shape_offset(&shape->key, COUNTER_CALL);
            vec_each (entry, &shape->values)
                if (ok && entry->slot >= first_call)
                    ok = name_callee(feeder, source, &newcomers, entry->value);
        }
    }
    map_free(&newcomers);
    return ok;
}

static bool list_functions(struct feeder *feeder, const struct job_source *source,
                           struct source *wanted)
{
    bool listed;
    if (!matcher_list(&feeder->matcher, source, wanted, &listed, feeder->err))
        return false;
    if (!listed && !feeder->list(feeder->matcher.job, source, wanted, feeder->err))
        return false;
    vec_each (function, &wanted->functions) {
        llvm_name_in(&feeder->naming, source->given->spelling, function, &feeder->name);
        if (!vec_add(&feeder->asked, llvm_entry_key(&feeder->name, function->shapes.at)))
            return fail_memory(feeder->err);
    }
    return true;
}

static bool feed_source(struct feeder *feeder, const struct job_source *source)
{
    struct source wanted = {0};
    bool ok = list_functions(feeder, source, &wanted);
    if (ok)
        ok = matcher_fill(&feeder->matcher, source, &wanted, feeder->err);
    if (ok)
        ok = name_callees(feeder, source, &wanted);
    vec_each (function, &wanted.functions) {
        llvm_name_in(&feeder->naming, source->given->spelling, function, &feeder->name);
        /* Two sources of one call may hold the same inline function. */
        if (ok && function->shapes.len &&
            !llvm_text_has(&feeder->text, llvm_entry_key(&feeder->name, function->shapes.at)))
            llvm_text_add(&feeder->text, &feeder->name, function->shapes.at);
    }
    source_clear(&wanted);
    return ok && (!feeder->text.out.failed || fail_memory(feeder->err));
}

static bool shared_file_agrees(const struct feeder *feeder, const struct build_profdata *shared)
{
    vec_each (key, &feeder->asked)
        if (!llvm_text_has(&feeder->text, *key) && build_profdata_digest(shared, *key))
            return false;
    vec_each (entry, &feeder->text.entries)
        if (build_profdata_digest(shared, entry->key) != entry->digest)
            return false;
    return true;
}

/* Through a descriptor, because Clang can record its command line in the object. */
static bool pass_file(struct job *job, struct path *file, prof_error *err)
{
    const char *path = file->s;
    int *held = job->state = malloc(sizeof *held);
    if (!held)
        return fail_memory(err);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    *held = fd < 0 ? -1 : fcntl(fd, F_DUPFD, PROFILE_DESCRIPTOR);
    if (fd < 0)
        return fail_errno(err, path);
    close(fd);
    const struct path alias = path_of("/proc/self/fd/%d", *held);
    if (fs_exists(alias.s))
        *file = alias;
    return true;
}

static void add_compile_flags(struct job *job)
{
    if (base_names_suffice(job))
        strv_add_all(&job->flags, "-mllvm", "-static-func-full-module-prefix=false");
    /* profctl reports changed functions itself; the other two warnings come of having counts. */
    strv_add_all(&job->flags, "-mllvm", "-no-pgo-warn-mismatch", "-Wno-pass-failed");
    if (job->compiler->major >= 15)
        strv_add(&job->flags, "-Wno-misexpect");
}

static bool hand_over(struct feeder *feeder, struct job *job, const struct profile_file *snapshot,
                      struct path *file)
{
    struct build_profdata shared = {0};
    bool ok = build_profdata_open(&shared, job, snapshot, &feeder->naming, feeder->err);
    *file = shared.profdata;
    if (ok && !shared_file_agrees(feeder, &shared))
        ok = build_profdata_excerpt(&shared, job, &feeder->text, file, feeder->err);
    build_profdata_close(&shared);
    return ok && pass_file(job, file, feeder->err);
}

bool llvm_feed(struct job *job, const struct profile_file *snapshot, llvm_lister *list,
               struct path *file, prof_error *err)
{
    *file = (struct path){""};
    struct feeder feeder = {
        .list = list,
        .naming = {llvm_name_separator(job->compiler->major), base_names_suffice(job), NULL, NULL},
        .err = err,
    };
    bool ok = matcher_open(&feeder.matcher, job, snapshot, err);
    vec_each (source, &job->sources)
        ok = ok && feed_source(&feeder, source);
    /* LTO runs some of its passes only if the link, too, is told of a profile. */
    if (ok &&
        (feeder.text.entries.len || (job->call->lto && job->call->links && !job->sources.len)))
        ok = hand_over(&feeder, job, snapshot, file);
    matcher_close(&feeder.matcher);
    llvm_text_free(&feeder.text);
    vec_free(&feeder.asked);
    buf_free(&feeder.name);
    return ok;
}

bool llvm_optimize(struct job *job, const struct profile_file *snapshot, prof_error *err)
{
    struct path file;
    if (!llvm_feed(job, snapshot, llvm_probe, &file, err))
        return false;
    if (*file.s)
        strv_addf(&job->flags, "-fprofile-use=%s", file.s);
    if (*file.s && job->sources.len)
        add_compile_flags(job);
    return true;
}

void llvm_finish(struct job *job)
{
    const int *held = job->state;
    if (held && *held >= 0)
        close(*held);
    free(job->state);
    job->state = NULL;
}
