/* Chrome Trace Event JSON and GCC's SARIF. */
#include "trace_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return size && (*data == '{' || *data == '[') ? fuzz_trace("", data, size) : 0;
}
