/* SPDX-License-Identifier: 0BSD */
/* A part's table (see table_format.h), which all of one user's processes share. */
#ifndef HOOK_TABLE_H
#define HOOK_TABLE_H

#include "save.h"
#include "table_format.h"

/* Zeroed is not mapped. Any process that maps it may write anything, so its size is kept here. */
struct mapped_table {
    struct space mapping;
    struct table_head *head;
    struct table_group *groups;
    struct table_site *sites;
    uint32_t slot_count, site_count;
};

/*
 * table_file.c: maps the table in that folder, creating it if need be; space_release(&mapping)
 * undoes it. `counters->slots` and `sites` are as measured. Signals must be blocked.
 */
HOOK_INTERNAL bool table_map(struct mapped_table *table, int folder,
                             const struct counters *counters, uint64_t sites);

/* table_add.c: makes no system call, and waits for nobody. */
HOOK_INTERNAL void table_add(const struct mapped_table *table, const struct run_record *record);

#endif
