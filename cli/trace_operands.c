#include "trace_operands.h"

#include "cli.h"

bool trace_add_operands(struct trace_inputs *inputs, char *const *operands, size_t count,
                        prof_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!trace_inputs_add(inputs, operands[i], err))
            return false;
    return true;
}

bool trace_summarise(struct trace_summary *summary, char *const *operands, size_t count,
                     prof_error *err)
{
    struct trace_inputs inputs = {0};
    const bool ok = trace_add_operands(&inputs, operands, count, err) &&
                    trace_summary_read(summary, &inputs, &cli_warner, err);
    trace_inputs_free(&inputs);
    return ok;
}
