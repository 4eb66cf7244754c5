#include "tree/generators.h"

#include "base/hash.h"
#include "store/runs.h"
#include "tree/outputs.h"

/* Those that were over before the build was. A test, which runs last, counts as training. */
static uint64_t runs_before(const struct store *store, struct run_span files,
                            const struct package_binary *binary, uint64_t last_link_us)
{
    uint64_t runs = 0;
    vec_each (file, &files) {
        if (file->origin.binary != binary->id || file->repeated)
            continue;
        const uint64_t last_run_us = file_time_us(run_full_path(store, file->path).s);
        if (last_run_us >= file_time_us(binary->path) && last_run_us < last_link_us)
            runs = saturating_add(runs, file->origin.runs);
    }
    return runs;
}

bool generators_note(const struct store *store, const struct build_log *log, size_t first_call,
                     const struct package *before, struct package *package, prof_error *err)
{
    struct run_list list;
    struct map linked = {0}, known = {0};
    uint64_t last_link_us = 0;
    bool noted = true, ok = runs_scan(store, &list, err);
    for (size_t i = first_call; i < log->calls.len; i++) {
        const struct logged_call *call = &log->calls.at[i];
        const uint64_t linked_us = call->binary_id ? file_time_us(call->binary) : 0;
        noted &= map_set(&linked, call->binary_id, 1);
        last_link_us = linked_us > last_link_us ? linked_us : last_link_us;
    }
    vec_each (binary, &before->binaries)
        noted &= map_set(&known, binary->id, binary->build_runs);
    if (!noted)
        ok = fail_memory(err);
    const struct run_span files = runs_of_package(&list, package->name);
    vec_each (binary, &package->binaries) {
        const uint64_t *earlier = map_get(&known, binary->id);
        if (map_get(&linked, binary->id))
            binary->build_runs = runs_before(store, files, binary, last_link_us);
        else if (earlier)
            binary->build_runs = *earlier;
    }
    map_free(&linked);
    map_free(&known);
    runs_clear(&list);
    return ok;
}
