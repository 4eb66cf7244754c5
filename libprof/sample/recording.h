/* What sampling found: stacks of named frames, which need no binary to be read. */
#ifndef SAMPLE_RECORDING_H
#define SAMPLE_RECORDING_H

#include "base/hash.h"
#include "base/strv.h"
#include "sample/calltree.h"

enum {
    RECORDING_MAX_TEXT = 1 << 16, /* bytes in a name or a path */
    RECORDING_MAX_DEPTH = 4096,
    RECORDING_MAX_NODES = 1 << 24,
};

/* The numbers of these two enums are stored. */
enum binary_state {
    BINARY_WITH_LINES,
    BINARY_SYMBOLS_ONLY,
    BINARY_STRIPPED,
    BINARY_REPLACED, /* the file that ran was gone before it could be read */
    BINARY_UNREADABLE,
    BINARY_NO_FILE, /* the vDSO, code made at run time, and labels */
    BINARY_STATES,
};

enum frame_kind {
    FRAME_CALLED,
    FRAME_INLINED, /* into the frame above it */
    FRAME_LABEL,   /* not code: a program's name, or the mark of a stack cut short */
    FRAME_KINDS,
};

/* Texts belong to the recording, so equal texts have equal addresses. What is unknown is "". */
struct sampled_binary {
    const char *path;
    const char *identity; /* see identity_of */
    enum binary_state state;
};

struct frame {
    const char *function; /* the linkage name */
    const char *source;   /* where the function is defined */
    const char *file;
    uint32_t line; /* 0 if unknown */
    uint32_t binary;
    enum frame_kind kind;
};

struct crash {
    const char *command;
    uint32_t signal;
    VEC(uint32_t) frames; /* innermost first */
};

/* Zeroed is empty. */
struct recording {
    const char *event;
    uint32_t frequency; /* samples for each second of CPU time */
    uint64_t samples, lost;
    VEC(struct sampled_binary) binaries;
    VEC(struct frame) frames;
    struct calltree stacks; /* of frames */
    VEC(struct crash) crashes;
    struct strv texts;
    struct map text_numbers, binary_numbers, frame_numbers;
};

/* These add what is new, copying its texts, and give NULL or false when memory is short. */
const char *recording_text(struct recording *recording, const char *text);
bool recording_add_binary(struct recording *recording, struct sampled_binary binary,
                          uint32_t *number);
bool recording_add_frame(struct recording *recording, struct frame frame, uint32_t *number);
struct crash *recording_add_crash(struct recording *recording, const char *command,
                                  uint32_t signal);
/* The same for values whose texts came from recording_text. */
bool recording_keep_binary(struct recording *recording, struct sampled_binary binary,
                           uint32_t *number);
bool recording_keep_frame(struct recording *recording, struct frame frame, uint32_t *number);

/* A key for one of a recording's texts and a further value. */
uint64_t recording_key(const char *text, uint64_t value);
void recording_free(struct recording *recording);

#endif
