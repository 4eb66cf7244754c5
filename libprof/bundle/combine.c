#include "bundle/combine.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "bundle/run_sum.h"
#include "profile/file.h"
#include "profile/merge.h"
#include "profile/plausible.h"
#include "profile/scale.h"
#include "store/run_file.h"

/* What is taken or left as a whole: a bundle's profile, or one of its run files. */
struct merge_part {
    size_t input;
    bool is_run_file, chosen;
    struct profile head; /* its origins */
    uint64_t total;      /* of its edge counters */
    uint64_t sequence;   /* summed over its origins */
    uint64_t content;    /* a hash */
};

struct merge_input {
    const char *path;
    size_t first_part, parts;
    double total; /* of its chosen parts */
    bool rejected;
};

struct combiner {
    VEC(struct merge_input) inputs;
    VEC(struct merge_part) parts;
    struct profile_sum sum;
    struct run_sums run_sums;
    double step; /* see run_sums_add */
    /*
     * Inputs are added as they are read, for as long as that is sure to be right. If it stops being
     * so, the parts are chosen once all are known, and read a second time.
     */
    bool one_pass;
    struct profile seen; /* the origins of the parts so far */
    char *package;
    const struct warner *warner;
    struct combination *result;
    prof_error *err;
};

static bool survey_in_full(const struct bundle_run *run, uint64_t *total, prof_error *err)
{
    struct profile raw = {0};
    struct target *target = target_put(&raw, "");
    struct run_summary summary;
    bool ok = target ? run_file_decode(run->data.data, run->data.len, &summary, target, err)
                     : fail_memory(err);
    if (ok)
        ok = profile_is_plausible(&raw, err);
    *total = profile_total(&raw);
    profile_clear(&raw);
    return ok;
}

static bool survey_run_file(struct combiner *combiner, struct bundle_run *run,
                            struct merge_part *part, prof_error *err)
{
    uint64_t total;
    if (!run_sums_survey(&combiner->run_sums, run, &total) && !survey_in_full(run, &total, err))
        return false;
    part->is_run_file = true;
    part->total = count_scale(total, run->weight);
    part->content = hash_and_u64(hash_bytes(run->data.data, run->data.len), part->total);
    return bundle_run_list_origins(run, &part->head) || fail_memory(err);
}

/* Part 0 of a bundle is its profile, and the rest are its run files. */
static bool survey_part(struct combiner *combiner, const struct bundle *bundle, size_t index,
                        prof_error *err)
{
    const struct buf *file = &bundle->profile;
    struct merge_part *part = vec_push(&combiner->parts);
    if (!part)
        return fail_memory(err);
    part->input = combiner->inputs.len - 1;
    if (!index)
        part->content = hash_bytes(file->data, file->len);
    const bool ok = index ? survey_run_file(combiner, &bundle->runs.at[index - 1], part, err)
                          : profile_survey_into(file->data, file->len, &part->head, &part->total,
                                                combiner->one_pass ? &combiner->sum : NULL, err);
    combiner->one_pass &= ok;
    vec_each (origin, &part->head.origins)
        part->sequence = saturating_add(part->sequence, origin->sequence);
    return ok;
}

static bool add_part(struct combiner *combiner, struct bundle *bundle, size_t index, double factor)
{
    const struct buf *file = &bundle->profile;
    if (index)
        return run_sums_add(&combiner->run_sums, &bundle->runs.at[index - 1], factor,
                            combiner->step) ||
               fail_memory(combiner->err);
    if (factor == 1)
        return profile_decode(file->data, file->len, &combiner->sum.counts, combiner->err);
    struct profile profile = {0};
    bool ok = profile_decode(file->data, file->len, &profile, combiner->err);
    profile_scale(&profile, factor);
    ok = ok && (profile_merge(&combiner->sum.counts, &profile) || fail_memory(combiner->err));
    profile_clear(&profile);
    return ok;
}

/* Names often come from folders, so a difference is no error. The least is kept. */
static bool take_name(struct combiner *combiner, const struct merge_input *input,
                      struct bundle *bundle)
{
    const int order = combiner->package ? strcmp(bundle->package, combiner->package) : 0;
    if (order)
        warn_to(combiner->warner, "%s is a bundle of '%s', and is merged with one of '%s'",
                input->path, bundle->package, combiner->package);
    if (!combiner->package || order < 0) {
        free(combiner->package);
        combiner->package = strdup(bundle->package);
    }
    return combiner->package || fail_memory(combiner->err);
}

/* The survey has added the bundle's profile already. */
static bool add_if_sure(struct combiner *combiner, const struct merge_input *input,
                        struct bundle *bundle)
{
    for (size_t i = 0; combiner->one_pass && i < input->parts; i++) {
        struct merge_part *part = &combiner->parts.at[input->first_part + i];
        part->chosen = part->head.origins.len > 0;
        combiner->one_pass = part->chosen
                                 ? profile_overlap(&part->head, &combiner->seen) == OVERLAP_NONE
                                 : !part->head.targets.len;
        if (!origins_merge(&combiner->seen, &part->head))
            return fail_memory(combiner->err);
        if (i && combiner->one_pass && !add_part(combiner, bundle, i, 1))
            return fail_in(combiner->err, input->path);
    }
    return true;
}

/* A bundle that another thread reads, while the one before it is worked on. */
struct read_ahead {
    const char *path;
    struct bundle bundle;
    prof_error cause;
    bool ok;
};

static void *read_bundle(void *context)
{
    struct read_ahead *read = context;
    read->ok = read->path && bundle_read(read->path, &read->bundle, &read->cause);
    return NULL;
}

static bool survey_input(struct combiner *combiner, struct read_ahead *read)
{
    const char *path = read->path;
    struct merge_input *input = vec_push(&combiner->inputs);
    if (!input)
        return fail_memory(combiner->err);
    *input = (struct merge_input){path, .first_part = combiner->parts.len};
    struct bundle *bundle = &read->bundle;
    prof_error *cause = &read->cause;
    bool ok = read->ok;
    for (; ok && input->parts <= bundle->runs.len; input->parts++)
        ok = survey_part(combiner, bundle, input->parts, cause) || fail_in(cause, path);
    if (ok && !take_name(combiner, input, bundle))
        return false;
    if (ok)
        return add_if_sure(combiner, input, bundle);
    while (combiner->parts.len > input->first_part)
        profile_clear(&combiner->parts.at[--combiner->parts.len].head);
    *input = (struct merge_input){path, .rejected = true};
    strv_add(&combiner->result->rejects, cause->message);
    return cause->code != PROF_ERROR_MEMORY || fail_memory(combiner->err);
}

static bool survey_inputs(struct combiner *combiner, char *const *paths)
{
    struct read_ahead current = {.path = *paths};
    read_bundle(&current);
    bool ok = true;
    while (ok && current.path) {
        struct read_ahead next = {.path = *++paths};
        pthread_t thread;
        const bool has_thread = pthread_create(&thread, NULL, read_bundle, &next) == 0;
        ok = survey_input(combiner, &current);
        bundle_clear(&current.bundle);
        if (has_thread)
            pthread_join(thread, NULL);
        else
            read_bundle(&next);
        current = next;
    }
    bundle_clear(&current.bundle);
    return ok;
}

/* A part that covers another comes before it, and a translated run file before the raw one. */
static int fullest_first(const void *left, const void *right)
{
    const struct merge_part *a = *(struct merge_part *const *)left,
                            *b = *(struct merge_part *const *)right;
    if (a->sequence != b->sequence)
        return ORDER(b->sequence, a->sequence);
    if (a->is_run_file != b->is_run_file)
        return ORDER(a->is_run_file, b->is_run_file);
    return a->content != b->content ? ORDER(a->content, b->content) : ORDER(a->input, b->input);
}

static bool choose_parts(struct combiner *combiner)
{
    VEC(struct merge_part *) order = {0};
    bool ok = true;
    vec_each (part, &combiner->parts)
        ok = ok && vec_add(&order, part);
    vec_sort(&order, fullest_first);
    profile_clear(&combiner->seen);
    for (size_t i = 0; ok && i < order.len; i++) {
        struct merge_part *part = order.at[i];
        struct merge_input *input = &combiner->inputs.at[part->input];
        const enum overlap overlap = profile_overlap(&part->head, &combiner->seen);
        part->chosen = overlap == OVERLAP_NONE && part->head.origins.len;
        if (part->chosen) {
            input->total += (double)part->total;
            ok = origins_merge(&combiner->seen, &part->head);
        } else if (overlap != OVERLAP_NONE && overlap != OVERLAP_WITHIN && !input->rejected) {
            input->rejected = true;
            strv_addf(&combiner->result->rejects,
                      "%s: it partly overlaps the other bundles, so some runs would count twice",
                      input->path);
        }
    }
    vec_free(&order);
    return ok || fail_memory(combiner->err);
}

static bool has_chosen(const struct combiner *combiner, const struct merge_input *input)
{
    for (size_t i = 0; i < input->parts; i++)
        if (combiner->parts.at[input->first_part + i].chosen)
            return true;
    return false;
}

/* Summed as whole numbers, so that no order of the inputs rounds differently. */
static double mean_total(const struct combiner *combiner)
{
    uint64_t sum = 0, counted = 0;
    vec_each (part, &combiner->parts)
        sum = saturating_add(sum, part->chosen ? part->total : 0);
    vec_each (input, &combiner->inputs)
        counted += input->total > 0;
    return counted ? (double)sum / (double)counted : 0;
}

static bool read_again(struct combiner *combiner, const struct merge_input *input, double factor)
{
    const struct merge_part *parts = &combiner->parts.at[input->first_part];
    struct bundle bundle = {0};
    bool ok = bundle_read(input->path, &bundle, combiner->err);
    if (ok && (bundle.runs.len + 1 != input->parts ||
               hash_bytes(bundle.profile.data, bundle.profile.len) != parts->content))
        ok = fail(combiner->err, "%s: changed while it was read", input->path);
    for (size_t i = 0; ok && i < input->parts; i++)
        if (parts[i].chosen && !add_part(combiner, &bundle, i, factor))
            ok = fail_in(combiner->err, input->path);
    bundle_clear(&bundle);
    return ok;
}

static bool second_pass(struct combiner *combiner, bool normalize)
{
    profile_sum_clear(&combiner->sum);
    run_sums_clear(&combiner->run_sums);
    if (!choose_parts(combiner))
        return false;
    const double mean = mean_total(combiner);
    /* Every factor is then 32 steps or more, so rounding changes none by as much as 2%. */
    vec_each (input, &combiner->inputs)
        while (normalize && combiner->step * 32 * fmax(input->total, mean) > mean)
            combiner->step /= 2;
    vec_each (input, &combiner->inputs)
        if (has_chosen(combiner, input) &&
            !read_again(combiner, input, normalize && input->total > 0 ? mean / input->total : 1))
            return false;
    return true;
}

static bool conclude(struct combiner *combiner)
{
    struct combination *result = combiner->result;
    vec_each (input, &combiner->inputs) {
        result->merged += has_chosen(combiner, input);
        result->repeated += !has_chosen(combiner, input) && !input->rejected;
    }
    struct profile *sum = &combiner->sum.counts;
    sum->epoch = 0;
    vec_each (part, &combiner->parts)
        if (part->chosen && !part->is_run_file && !origins_merge(sum, &part->head))
            return fail_memory(combiner->err);
    /* One input just short of absurd must not make the sum unreadable. */
    if (!profile_is_plausible(sum, NULL))
        profile_scale(sum, (double)PLAUSIBLE_COUNT / (double)UINT64_MAX / 2);
    if (result->rejects.failed)
        return fail_memory(combiner->err);
    if (!result->merged)
        return fail(combiner->err, "there is nothing to merge");
    if (!run_sums_finish(&combiner->run_sums, &result->bundle, combiner->err))
        return false;
    return bundle_set_profile(&result->bundle, combiner->package, sum, combiner->err) ||
           fail_in(combiner->err, "the sum");
}

bool bundles_combine(char *const *paths, bool normalize, const struct warner *warner,
                     struct combination *result, prof_error *err)
{
    struct combiner combiner = {
        .step = 1, .one_pass = !normalize, .warner = warner, .result = result, .err = err};
    bool ok = survey_inputs(&combiner, paths);
    if (ok && !combiner.one_pass)
        ok = second_pass(&combiner, normalize);
    if (ok)
        ok = conclude(&combiner);
    vec_each (part, &combiner.parts)
        profile_clear(&part->head);
    vec_free(&combiner.parts);
    vec_free(&combiner.inputs);
    profile_sum_clear(&combiner.sum);
    run_sums_clear(&combiner.run_sums);
    profile_clear(&combiner.seen);
    free(combiner.package);
    return ok;
}

void combination_clear(struct combination *result)
{
    bundle_clear(&result->bundle);
    strv_free(&result->rejects);
}
