/* Handing GCC each source's part of the profile. */
#include <sys/personality.h>

#include "toolchain/gcc/gcc.h"
#include "toolchain/gcc/gcda_write.h"
#include "toolchain/gcc/ident.h"
#include "toolchain/gcc/notes.h"
#include "toolchain/gcc/placement.h"
#include "toolchain/gcc/rekey.h"
#include "toolchain/gcc/value_sites.h"

/* The .gcda file of the sources with one auxiliary name; two in one call can share it. */
struct feed {
    struct buf content;
    struct map written; /* idents */
    uint32_t version;
};

/* .gcno files omit extern inline functions. Edge counts are safe for those: GCC checks them. */
static bool want_unlisted(const struct source *known, struct source *wanted)
{
    vec_each (theirs, &known->functions) {
        if (!(theirs->flags & FUNCTION_UNLISTED) || function_find(wanted, theirs->key))
            continue;
        const struct shape *hottest = NULL;
        vec_each (shape, &theirs->shapes)
            if (!hottest || shape_total(shape) > shape_total(hottest))
                hottest = shape;
        if (!hottest)
            continue;
        const struct shape_key edges = {
            hottest->key.checksum, 0, {hottest->key.sizes[COUNTER_EDGE]}};
        struct function *function = function_put(wanted, theirs->key, theirs->name);
        if (!function || !shape_put(function, &edges))
            return false;
        function->flags = theirs->flags;
    }
    return true;
}

static bool list_functions(struct matcher *matcher, const struct job_source *source,
                           struct source *wanted, prof_error *err)
{
    bool listed;
    const struct source *known;
    if (!matcher_list(matcher, source, wanted, &listed, err))
        return false;
    if (listed)
        return true;
    if (!gcc_value_sites_probe(matcher->job, source, wanted, err) ||
        !matcher_find_source(matcher, source, &known, err))
        return false;
    return !known || want_unlisted(known, wanted) || fail_memory(err);
}

static void add_functions(struct feed *feed, const struct job_source *source, const char *aux_name,
                          const struct source *wanted)
{
    if (!feed->content.len)
        gcda_begin(&feed->content, feed->version, GCDA_OUR_STAMP, wanted);
    vec_each (function, &wanted->functions) {
        const struct idents idents = gcc_idents(source, aux_name, function);
        for (size_t i = 0; function->shapes.len && i < idents.len; i++) {
            uint64_t *times = map_put(&feed->written, idents.at[i]);
            feed->content.failed |= !times;
            if (times && (*times)++ == 0)
                gcda_add_function(&feed->content, feed->version, idents.at[i], 0,
                                  function->shapes.at);
        }
    }
}

static bool feed_source(struct matcher *matcher, const struct job_source *source,
                        const char *aux_name, struct source *wanted, struct feed *feed,
                        prof_error *err)
{
    const struct job *job = matcher->job;
    if (!list_functions(matcher, source, wanted, err) ||
        !matcher_fill(matcher, source, wanted, err))
        return false;
    if (!source_total(wanted))
        return true;
    gcc_value_sites_drop_unfilled(wanted);
    gcda_fit(wanted);
    if (!gcc_rekey_calls(matcher, source, aux_name, wanted, err) ||
        !gcc_version_word(job->compiler, job->session_dir, &feed->version, err))
        return false;
    add_functions(feed, source, aux_name, wanted);
    return true;
}

/* Places the file for `first` and every later source of its name, unless an earlier one has. */
static bool place_file(struct matcher *matcher, const struct job_source *first, prof_error *err)
{
    struct job *job = matcher->job;
    const struct path aux_name = gcc_aux_name(job->call, first->given);
    struct feed feed = {0};
    bool ok = true;
    vec_each (source, &job->sources) {
        if (!ok || !str_eq(gcc_aux_name(job->call, source->given).s, aux_name.s))
            continue;
        if (source < first)
            return true;
        struct source wanted = {0};
        ok = feed_source(matcher, source, aux_name.s, &wanted, &feed, err);
        source_clear(&wanted);
    }
    if (ok && (feed.content.len || feed.content.failed)) {
        gcda_end(&feed.content);
        ok = placement_put(job, path_of("%s.gcda", aux_name.s).s, &feed.content, err);
    }
    buf_free(&feed.content);
    map_free(&feed.written);
    return ok;
}

/*
 * GCC hashes addresses in its own memory into the ID of a .dwo file, for code such as a profile
 * often leads to. Only with those fixed is the build reproducible.
 */
static void steady_split_dwarf(const struct call *call)
{
    vec_each (arg, &call->args)
        if (str_eq(*arg, "-gsplit-dwarf"))
            personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
}

bool gcc_optimize(struct job *job, const struct profile_file *snapshot, prof_error *err)
{
    struct matcher matcher;
    bool ok = matcher_open(&matcher, job, snapshot, err);
    matcher.sums_copies = job->call->lto;
    for (size_t i = 0; ok && i < job->sources.len; i++)
        ok = place_file(&matcher, &job->sources.at[i], err);
    matcher_close(&matcher);
    steady_split_dwarf(job->call);
    /* Positions are not part of our keys, so GCC must not mind that they differ. */
    if (ok && (job->state || (job->call->lto && !job->sources.len)))
        strv_add_all(&job->flags, "-fprofile-use", "-fprofile-correction",
                     "-fprofile-partial-training", "-Wno-coverage-mismatch",
                     "-Wno-missing-profile");
    return ok;
}
