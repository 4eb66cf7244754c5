/* Bundles, which need not be compressed to be read, and a repository's index. */
#include <stdlib.h>

#include "bundle/bundle.h"
#include "bundle/index.h"
#include "bundle/run_sum.h"
#include "store/run_file.h"

/* A sum of files that passed the quick survey must pass the full reader too. */
static void add_up_run_files(struct bundle *bundle)
{
    struct run_sums sums = {0};
    struct bundle result = {0};
    struct run_summary summary;
    uint64_t total;
    vec_each (run, &bundle->runs) {
        struct bundle_run twin = {run->origin, .weight = run->weight};
        buf_add(&twin.data, run->data.data, run->data.len);
        if (run_sums_survey(&sums, run, &total) &&
            (!run_sums_add(&sums, run, 1, 1) || !run_sums_add(&sums, &twin, 2, 1)))
            abort();
        bundle_run_clear(&twin);
    }
    run_sums_finish(&sums, &result, NULL);
    vec_each (run, &result.runs) {
        struct profile raw = {0};
        if (!run_file_decode(run->data.data, run->data.len, &summary, target_put(&raw, ""), NULL))
            abort();
        profile_clear(&raw);
    }
    bundle_clear(&result);
    run_sums_clear(&sums);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct bundle bundle = {0}, again = {0};
    struct profile profile = {0};
    struct buf file = {0};
    if (bundle_decode(data, len, &bundle, NULL) && bundle_get_profile(&bundle, &profile, NULL) &&
        !(bundle_encode(&bundle, &file, NULL) && bundle_decode(file.data, file.len, &again, NULL)))
        abort();
    vec_each (run, &again.runs)
        run_file_pack(run->data.data, run->data.len, true, &file, NULL);
    add_up_run_files(&again);
    buf_free(&file);
    profile_clear(&profile);
    bundle_clear(&bundle);
    bundle_clear(&again);

    struct index index = {0};
    index_decode(data, len, &index, NULL);
    index_clear(&index);
    return 0;
}
