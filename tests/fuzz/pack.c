/* The build records that a binary package carries. */
#include <string.h>

#include "base/hash.h"
#include "stage/pack.h"

static bool take(void *context, const char *name, const struct buf *content, prof_error *err)
{
    (void)err;
    if (name[0] == '/' || strstr(name, ".."))
        abort();
    *(uint64_t *)context ^= hash_bytes(content->data, content->len);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    uint64_t sum = 0;
    pack_decode(data, len, take, &sum, NULL);
    return 0;
}
