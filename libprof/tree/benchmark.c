#include "tree/benchmark.h"

#include <elf.h>
#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/proc.h"
#include "base/vec.h"
#include "tree/aside.h"
#include "tree/outputs.h"

enum { MIN_PAIRS = 6, MAX_PAIRS = 30, BUDGET_US = 30000000, CLOCK_SLACK_US = 20000 };
#define CLEARLY_SLOWER (-0.02)

static bool is_binary(const char *path)
{
    struct mapping file;
    const bool binary = fs_map(path, &file, NULL) && file.len > sizeof(Elf32_Ehdr) &&
                        memcmp(file.data, ELFMAG, SELFMAG) == 0 &&
                        (file.data[EI_NIDENT] | file.data[EI_NIDENT + 1]) != ET_REL;
    fs_unmap(&file);
    return binary;
}

static struct path stashed_path(const struct stash *stash, size_t index)
{
    return path_of("%s/%zu", stash->dir.s, index);
}

/* The build may have copied a binary, or stripped one into another file. */
static void list_binaries(const struct strv *outputs, const char *root, uint64_t since_us,
                          struct strv *paths)
{
    struct strv files = {0};
    list_files_and_links(root, "", &files);
    strv_extend(&files, outputs->at);
    vec_each (path, &files)
        if (file_time_us(*path) + CLOCK_SLACK_US >= since_us && !file_is_link(*path) &&
            is_binary(*path))
            strv_add(paths, *path);
    paths->failed |= files.failed;
    strv_sort_unique(paths);
    strv_free(&files);
}

bool stash_take(struct stash *stash, const struct strv *outputs, const char *root,
                uint64_t since_us, prof_error *err)
{
    struct strv paths = {0};
    list_binaries(outputs, root, since_us, &paths);
    bool ok = paths.failed ? fail_memory(err) : fs_make_temp_dir(NULL, &stash->dir, err);
    for (size_t i = 0; ok && i < paths.len; i++) {
        ok = copy_with_time(paths.at[i], stashed_path(stash, i).s, err);
        if (ok && !written_files_add(&stash->files, paths.at[i]))
            ok = fail_memory(err);
    }
    strv_free(&paths);
    return ok;
}

static const struct written_file *stash_find(const struct stash *stash, const char *path)
{
    vec_each (file, &stash->files)
        if (str_eq(file->path, path))
            return file;
    return NULL;
}

/* Only where both builds wrote a binary, and the other build's is there. */
static bool stash_restore(const struct stash *stash, const struct stash *other, prof_error *err)
{
    for (size_t i = 0; i < stash->files.len; i++) {
        const struct written_file *file = &stash->files.at[i];
        const struct written_file *counterpart = stash_find(other, file->path);
        const uint64_t found = counterpart ? file_digest(file->path) : 0;
        if (counterpart && found != counterpart->digest && found != file->digest)
            return fail(err, "%s was changed during the benchmark", file->path);
        /* Even one that is there already, so that every run meets a file just written. */
        if (counterpart && !copy_with_time(stashed_path(stash, i).s, file->path, err))
            return false;
    }
    return true;
}

void stash_clear(struct stash *stash)
{
    if (*stash->dir.s)
        fs_remove_tree(stash->dir.s, NULL);
    written_files_free(&stash->files);
}

/* Student's t for a two-sided 95% interval, by the first terms of its series around the normal. */
static double t_quantile(double freedom)
{
    return 1.959964 + 2.372271 / freedom + 2.822499 / pow(freedom, 2) + 2.555850 / pow(freedom, 3) +
           1.589534 / pow(freedom, 4);
}

struct comparison comparison_of(const double *log_ratios, size_t pairs)
{
    const double count = (double)pairs;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < pairs; i++)
        mean += log_ratios[i] / count;
    for (size_t i = 0; i < pairs; i++)
        squares += pow(log_ratios[i] - mean, 2);
    const double margin = t_quantile(count - 1) * sqrt(squares / (count - 1) / count);
    return (struct comparison){pairs, expm1(mean), expm1(mean - margin), expm1(mean + margin)};
}

bool comparison_is_clearly_slower(const struct comparison *comparison)
{
    return comparison->high < CLEARLY_SLOWER;
}

static bool time_once(const struct timing_request *request, bool optimized, double *us,
                      prof_error *err)
{
    struct proc_result ended = {0};
    const struct proc proc = {.argv = (char *[]){"sh", "-c", (char *)request->command, NULL},
                              .quiet = true};
    if (!request->put_in_place(request->context, optimized, err))
        return false;
    if (!proc_interrupted() && !proc_run(&proc, &ended, err))
        return false;
    if (proc_interrupted())
        return fail(err, "interrupted");
    *us = (double)ended.wall_us + 1;
    return ended.status == 0 ||
           fail(err, "'%s' exited with status %d on the %s build", request->command, ended.status,
                optimized ? "optimised" : "plain");
}

bool time_builds(const struct timing_request *request, struct comparison *result, prof_error *err)
{
    double log_ratios[MAX_PAIRS], spent = 0, us[2] = {1, 1};
    size_t pairs = 0;
    bool ok = time_once(request, false, &us[0], err); /* warms the caches */
    /* Whichever went second goes first in the next pair, so that drift favours neither. */
    while (ok && pairs < MAX_PAIRS && (pairs < MIN_PAIRS || spent < BUDGET_US || pairs % 2)) {
        if (request->progress)
            request->progress(fmax((double)pairs / MAX_PAIRS,
                                   fmin(spent / BUDGET_US, (double)pairs / MIN_PAIRS)));
        const size_t first = pairs % 2;
        ok = time_once(request, first, &us[first], err);
        if (ok)
            ok = time_once(request, !first, &us[!first], err);
        log_ratios[pairs++] = log(us[0] / us[1]);
        spent += us[0] + us[1];
    }
    if (ok)
        *result = comparison_of(log_ratios, pairs);
    return ok;
}

static bool restore_one(void *context, bool optimized, prof_error *err)
{
    const struct compare_request *request = context;
    return optimized ? stash_restore(request->optimized, request->plain, err)
                     : stash_restore(request->plain, request->optimized, err);
}

bool compare_builds(const struct compare_request *request, struct comparison *result,
                    prof_error *err)
{
    struct compare_request context = *request;
    const struct timing_request timing = {request->command, restore_one, &context,
                                          request->progress};
    const bool ok = time_builds(&timing, result, err);
    const bool restored = stash_restore(request->optimized, request->plain, ok ? err : NULL);
    return ok && restored;
}
