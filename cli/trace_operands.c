#include "trace_operands.h"

#include <string.h>

#include "base/fs.h"
#include "cli.h"
#include "store/store.h"
#include "trace/record/record.h"

/* Splits "PKG~N". */
static struct path package_of(const char *operand, unsigned *age)
{
    const char *tilde = strrchr(operand, '~');
    uint64_t number = 0;
    const bool has_age = tilde && str_to_u64(tilde + 1, 10, &number) && number <= UINT_MAX;
    *age = has_age ? (unsigned)number : 0;
    return path_of("%.*s", (int)(has_age ? (size_t)(tilde - operand) : strlen(operand)), operand);
}

/* The package comes first, because a build often leaves a program of the same name. */
static bool add_operand(struct trace_inputs *inputs, const char *operand, prof_error *err)
{
    if (str_matches(operand, "/* . ./* .. ../*"))
        return trace_inputs_add(inputs, operand, err);
    unsigned age;
    const struct path traces = store_traces_dir(cli_store(), package_of(operand, &age).s);
    struct path build;
    if (fs_is_dir(traces.s))
        return trace_store_find(traces.s, age, &build, err) ? trace_inputs_add(inputs, build.s, err)
                                                            : fail_in(err, operand);
    if (fs_exists(operand))
        return trace_inputs_add(inputs, operand, err);
    return fail_as(err, PROF_ERROR_NOT_FOUND,
                   "%s: no such file, and no package with traces in %s; see 'profctl trace record'",
                   operand, cli_store()->dir.s);
}

bool trace_add_operands(struct trace_inputs *inputs, char *const *operands, size_t count,
                        prof_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!add_operand(inputs, operands[i], err))
            return false;
    return true;
}

bool trace_summarise(struct trace_summary *summary, char *const *operands, size_t count,
                     prof_error *err)
{
    struct trace_inputs inputs = {0};
    bool ok = trace_add_operands(&inputs, operands, count, err);
    if (ok)
        ok = trace_summary_read(summary, &inputs, &cli_warner, err);
    trace_inputs_free(&inputs);
    return ok;
}
