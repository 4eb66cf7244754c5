/* A package's record. Whatever is read must be written so that it reads the same. */
#include <string.h>

#include "store/package.h"

static bool recode(const void *text, size_t len, struct buf *out)
{
    struct package package;
    if (!package_load_from("/nonexistent", "fuzzed", &package, NULL))
        abort();
    const bool ok = package_decode(text, len, &package, NULL);
    if (ok)
        package_encode(&package, out);
    package_clear(&package);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct buf first = {0}, second = {0};
    if (recode(data, len, &first) &&
        (!recode(first.data, first.len, &second) || strcmp(first.data, second.data) != 0))
        abort();
    buf_free(&first);
    buf_free(&second);
    return 0;
}
