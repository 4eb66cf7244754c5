/* The operands of the commands that read traces. */
#ifndef CLI_TRACE_OPERANDS_H
#define CLI_TRACE_OPERANDS_H

#include "trace/summary.h"

enum { TRACE_DEFAULT_TOP = 10 };

/* An operand is PKG or PKG~N if the store has traces of that package, and otherwise a path. */
bool trace_add_operands(struct trace_inputs *inputs, char *const *operands, size_t count,
                        prof_error *err);
bool trace_summarise(struct trace_summary *summary, char *const *operands, size_t count,
                     prof_error *err);

#endif
