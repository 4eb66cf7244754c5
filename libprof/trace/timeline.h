/* What a page draws of a build: its longest spans in their lanes, and a flame graph of them all. */
#ifndef TRACE_TIMELINE_H
#define TRACE_TIMELINE_H

#include "report/page.h"
#include "trace/attribute.h"
#include "trace/layout.h"

struct timeline;

/* NULL when memory is short. */
struct timeline *timeline_new(void);
void timeline_free(struct timeline *timeline);
/* False when memory is short. */
bool timeline_add(struct timeline *timeline, size_t input, const struct attributed *attributed);
/* Once only, as the last use of the timeline. False when memory is short. */
bool timeline_write(struct timeline *timeline, const struct trace_layout *layout,
                    struct page *page);

#endif
