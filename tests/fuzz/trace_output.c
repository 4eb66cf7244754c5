#include <stdlib.h>
#include <string.h>

#include "trace/record/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buf input = {0}, rest = {0};
    buf_add(&input, data, size);
    output_strip_time_reports(&input, &rest);
    if (rest.len > size)
        abort();

    struct ghc_timings timings = {0};
    const char *line = buf_str(&input), *const end = line + input.len;
    for (const char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));) {
        output_take_ghc_line(&timings, line, (size_t)(newline + 1 - line));
        line = newline + 1;
    }
    buf_free(&timings.lines);
    buf_free(&input);
    buf_free(&rest);
    return 0;
}
