/* Package archives, as `doctor FILE` looks through them. */
#include "doctor/inspect.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct strv found = {0};
    prof_error err;
    inspect_bytes("input", data, len, &found, &err);
    strv_free(&found);
    return 0;
}
