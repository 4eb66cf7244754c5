/* GHC's eventlog, after its magic. */
#include "trace_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_trace("hdrbhetb", data, size);
}
