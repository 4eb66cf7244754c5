#include "base/strv.h"
#include "trace/record/record.h"

static const char *const names[] = {
    [TRACE_OFF] = "off",       [TRACE_SPANS] = "spans",
    [TRACE_DETAIL] = "detail", [TRACE_TIME_REPORT] = "time-report",
    [TRACE_FINE] = "fine",
};

bool trace_level_parse(const char *name, enum trace_level *level)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (str_eq(name, names[i])) {
            *level = (enum trace_level)i;
            return true;
        }
    }
    return false;
}
