/* The scan of a source's preprocessed text. */
#include "toolchain/hazards.h"
#include "base/buf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf text = {0};
    struct hazards found = {0};
    buf_add(&text, data, size);
    hazards_find(buf_str(&text), &found);
    hazards_clear(&found);
    buf_free(&text);
    return 0;
}
