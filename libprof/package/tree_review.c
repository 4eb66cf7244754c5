#include "package/tree_review.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "package/outputs.h"
#include "runtime/note.h"
#include "store/runs.h"

static void count_calls(const struct build_log *log, size_t first_call, struct tree_result *result)
{
    for (size_t i = first_call; i < log->calls.len; i++) {
        const struct logged_call *call = &log->calls.at[i];
        const size_t sources = call->sources.len;
        result->probes += call->outcome == OUTCOME_PROBE;
        result->links += call->binary != NULL;
        if (!logged_call_is_undo(call))
            result->compiles += sources;
        else if (result->treated >= sources)
            result->treated -= sources;
        if (call->unit || call->outcome == OUTCOME_OPTIMIZED)
            result->treated += sources;
        else if (call->outcome == OUTCOME_RETRIED)
            result->retried += sources;
        else if (call->outcome != OUTCOME_PLAIN)
            result->untouched += sources;
        if (!*result->reason.s && (result->retried || result->untouched) && call->reason)
            result->reason = path_of("%s", call->reason);
    }
}

/* Objects that no recorded build made. What other tools made during one, such as assemblers, is
 * fine. */
static bool find_left_plain(const struct package *package, const char *root,
                            const struct build_log *log, struct strv *left, prof_error *err)
{
    struct strv suspects = {0};
    vec_each (call, &log->calls)
        vec_each (input, &call->inputs)
            if (path_below(*input, root) && str_matches(*input, "*.o *.a *.lo") &&
                fs_exists(*input) && !log_covers(log, file_time_us(*input)))
                strv_add(&suspects, *input);
    strv_sort_unique(&suspects);
    struct build_log earlier = {0};
    bool ok = true;
    vec_each (build, &package->builds)
        if (ok && suspects.len)
            ok = log_read(package_log_path(package, build->number).s, &earlier, err);
    vec_each (path, &suspects)
        if (!log_covers(&earlier, file_time_us(*path)))
            strv_add(left, *path);
    log_clear(&earlier);
    strv_free(&suspects);
    return ok;
}

/* Another package's instrumented static library is not this build's to undo. */
static void find_instrumented(const struct session *session, struct tree_result *result)
{
    vec_each (path, &result->outputs) {
        struct mapping file;
        struct binary_note note;
        if (fs_map(*path, &file, NULL) && holds_instrumented_code(file.data, file.len) &&
            !(note_parse(file.data, file.len, &note, NULL) &&
              note.package != hash_str(session->package.s)))
            strv_add(&result->instrumented, *path);
        fs_unmap(&file);
    }
}

bool review_build(const struct session *session, const struct build_log *log, size_t first_call,
                  struct tree_result *result, prof_error *err)
{
    count_calls(log, first_call, result);
    if (session->mode == MODE_TRACE)
        return true;
    outputs_list(log, session->root.s, session->root.s, &result->outputs);
    if (session->mode != MODE_INSTRUMENT)
        find_instrumented(session, result);
    return find_left_plain(&result->package, session->root.s, log, &result->left_plain, err) &&
           (!(result->outputs.failed || result->instrumented.failed || result->left_plain.failed) ||
            fail_memory(err));
}

static bool has_runs(struct run_span files, uint64_t binary)
{
    vec_each (file, &files)
        if (file->origin.binary == binary)
            return true;
    return false;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct package_binary *)a)->path,
                  ((const struct package_binary *)b)->path);
}

/* rpmbuild, for one, leaves nothing but the package. */
static bool tree_is_gone(const struct build_log *log)
{
    vec_each (call, &log->calls)
        if (call->binary && fs_exists(call->binary))
            return false;
    return true;
}

bool review_binaries(struct store *store, const struct build_log *log, struct package *package,
                     prof_error *err)
{
    struct run_list list;
    struct map seen = {0};
    bool ok = runs_scan(store, &list, err);
    const struct run_span files = runs_of_package(&list, package->name);
    const bool packed_away = tree_is_gone(log);
    package_clear_binaries(package);
    for (size_t i = log->calls.len; ok && i--;) {
        const struct logged_call *call = &log->calls.at[i];
        if (!call->binary || map_get(&seen, hash_str(call->binary)))
            continue;
        ok = map_put(&seen, hash_str(call->binary)) || fail_memory(err);
        /* One that has run and is gone was a probe or a generator; else it was moved. */
        if (!ok || !call->binary_id ||
            (!packed_away && !fs_exists(call->binary) && has_runs(files, call->binary_id)))
            continue;
        struct package_binary *binary = vec_push(&package->binaries);
        if (binary)
            *binary = (struct package_binary){call->binary_id, strdup(call->binary), call->shared};
        ok = (binary && binary->path) || fail_memory(err);
    }
    if (ok)
        vec_sort(&package->binaries, by_path);
    map_free(&seen);
    runs_clear(&list);
    return ok;
}

bool sources_changed(const struct build_log *earlier, const struct build_log *log)
{
    struct map known = {0}; /* sources, and sources with their texts */
    bool changed = false;
    vec_each (call, &earlier->calls)
        vec_each (source, &call->sources)
            if (source->text && map_put(&known, hash_and_u64(source->key, source->text)))
                map_put(&known, source->key);
    vec_each (call, &log->calls)
        vec_each (source, &call->sources)
            changed |= source->text && map_get(&known, source->key) &&
                       !map_get(&known, hash_and_u64(source->key, source->text));
    map_free(&known);
    return changed;
}
