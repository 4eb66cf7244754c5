/* Package archives, as `doctor FILE` looks through them. */
#include "doctor/inspect.h"

/*
 * libarchive reserves what a header claims, and touches only what arrives. Here such a request
 * fails, as it does under an address space limit; memory that is really used still counts as a
 * finding.
 */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=256";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct strv found = {0};
    prof_error err;
    inspect_bytes("input", data, len, &found, &err);
    strv_free(&found);
    return 0;
}
