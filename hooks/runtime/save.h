/* SPDX-License-Identifier: 0BSD */
/* From counters to a run file. The program and `profctl flush` both save through these. */
#ifndef HOOK_SAVE_H
#define HOOK_SAVE_H

#include "module.h"
#include "system.h"
#include "walk.h"

/* A part, and the way to its counters. */
struct counters {
    const struct hook_identity *identity;
    const struct hook_part *part;
    hook_walker *walk;
    struct remote *remote;
    uint64_t slots, digest; /* how many there are, and their hash, at the last snapshot */
};

/* snapshot.c. A snapshot is a record of everything counted since the program began. */

/* Gives the layout's size, or -1. */
HOOK_INTERNAL long layout_take(const struct counters *counters, struct space *layout);
HOOK_INTERNAL bool snapshot_take(struct counters *counters, struct space *snapshot);
/*
 * What was counted between two snapshots: a record in `difference` that counts no run, or, with no
 * `earlier`, `later` itself. NULL when memory is short.
 */
HOOK_INTERNAL struct run_record *snapshot_subtract(struct run_record *later,
                                                   const struct run_record *earlier,
                                                   struct space *difference);
/* The same two for spaces of equal size that are there already. They make no system call. */
HOOK_INTERNAL bool snapshot_take_into(struct counters *counters, const struct space *snapshot);
HOOK_INTERNAL struct run_record *snapshot_subtract_into(struct run_record *later,
                                                        const struct run_record *earlier,
                                                        const struct space *difference);

static inline struct run_record *record_in(const struct space *space)
{
    return (struct run_record *)space->data;
}

static inline size_t record_size(const struct run_record *record)
{
    return sizeof *record + le32_get(record->size);
}

static inline bool record_has_news(const struct run_record *record)
{
    return le32_get(record->size) || le64_get(record->runs);
}

/* Fills in what is left once the entries and the sums are there. */
static inline void record_seal(struct run_record *record, le64 origin)
{
    __builtin_memcpy(record->magic, RUN_RECORD_MAGIC, sizeof record->magic);
    record->checksum = le64_of(run_record_checksum(record, le64_get(origin)));
}

/* folder.c: the effective user's folder below STORE/runs, or -1. */
HOOK_INTERNAL int folder_open(const char *store, bool may_create_store);

/* compact.c: one record that stands for all that the scan finds. */
HOOK_INTERNAL bool compact_records(struct run_scan scan, uint64_t slots, struct space *merged);

/* append.c. */

enum {
    RUN_FILES = 8, /* the binary's file, and those that take over while it is locked or damaged */
    RUN_FILE_PAUSES = 6, /* 63 ms for each */
    RUN_FILE_KEPT_NAME = 96,
    RUN_FILE_NAME_SIZE = RUN_FILE_KEPT_NAME + 64,
};

/* Writes the name of the part's file with this number, which is below RUN_FILES. */
HOOK_INTERNAL void run_file_name(char *end, const struct counters *counters, uint32_t number,
                                 const char *suffix);
/* A new file's header, but for its checksum and its merged size. */
HOOK_INTERNAL void run_header_fill(struct run_header *header, const struct counters *counters,
                                   const void *layout, size_t size);
/* Adds the record to the part's run file in that folder. Signals must be blocked. */
HOOK_INTERNAL bool append_record(int folder, const struct counters *counters,
                                 struct run_record *record);

#endif
