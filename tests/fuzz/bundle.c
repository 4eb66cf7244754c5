/* Bundles, which need not be compressed to be read, and a repository's index. */
#include <stdlib.h>

#include "bundle/bundle.h"
#include "bundle/index.h"
#include "store/run_file.h"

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
    buf_free(&file);
    profile_clear(&profile);
    bundle_clear(&bundle);
    bundle_clear(&again);

    struct index index = {0};
    index_decode(data, len, &index, NULL);
    index_clear(&index);
    return 0;
}
