/* GCC's time reports, GHC's timings and ninja's log. */
#include "trace_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_trace("", data, size);
}
