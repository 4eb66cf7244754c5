/* From an address to source: the function, the functions inlined into it, and their lines. */
#ifndef SAMPLE_SOURCES_H
#define SAMPLE_SOURCES_H

#include <elfutils/libdw.h>

#include "base/path.h"

enum { SOURCES_MAX_INLINED = 256 };

struct sources;

/* What is not known is "" or 0. */
struct source_frame {
    const char *function;
    struct path source, file;
    uint32_t line;
};

/* `dwarf` may be NULL. NULL when memory is short. */
struct sources *sources_open(Dwarf *dwarf);
void sources_close(struct sources *sources);

/* Gives the number of frames at an address: at least 1, or 0 when memory is short. */
size_t sources_find(struct sources *sources, uint64_t address);
/* One of the frames just found. The first is the function that was called; the rest are inlined. */
void sources_frame(struct sources *sources, size_t index, struct source_frame *out);

#endif
