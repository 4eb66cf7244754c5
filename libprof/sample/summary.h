/* A recording added up by function, line, call path and binary. */
#ifndef SAMPLE_SUMMARY_H
#define SAMPLE_SUMMARY_H

#include "base/error.h"
#include "sample/recording.h"

/* Functions are one if they share a name and a source, or lacking a source, a binary's path. */
struct hot_function {
    const struct frame *frame;  /* any one of its frames */
    uint64_t self, total;       /* a recursive function counts once in a stack */
    uint64_t self_with_inlined; /* the samples in its own machine code */
};

struct hot_line {
    const struct frame *frame;
    uint64_t self;
};

/* A call path, by function. Its callees follow it, hottest first. */
struct hot_call {
    const struct frame *frame;
    uint32_t depth;
    uint64_t self, total;
};

struct hot_binary {
    const struct sampled_binary *binary;
    uint64_t self;
    bool replaced_since; /* another file has its name now */
};

/* Lists are sorted, hottest first. Valid as long as the recording is. */
struct summary {
    const struct recording *recording;
    VEC(struct hot_function) functions;
    VEC(struct hot_line) lines;
    VEC(struct hot_call) calls;
    VEC(struct hot_binary) binaries;
    uint64_t truncated; /* samples whose outermost callers are unknown */
};

bool summary_build(struct summary *summary, const struct recording *recording, prof_error *err);
/* Looks at the files on this machine, for `replaced_since`. */
void summary_check_files(struct summary *summary);
void summary_free(struct summary *summary);

/* The function's source, or lacking that, its binary. */
const char *frame_home(const struct recording *recording, const struct frame *frame);

#endif
