/* SPDX-License-Identifier: 0BSD */
/*
 * The table: a run file that processes map and add to in place, with no system call. It has a run
 * file's header and layout, under its own magic. At the next multiple of 8 come a table_head, a
 * table_group for every eight slots, and a hash table of table_site.
 *
 * These are made of 32-bit words in the writers' byte order, which every target can change
 * atomically. No long stretch of a new table is zero, so a compressing file system leaves no hole.
 */
#ifndef HOOK_TABLE_FORMAT_H
#define HOOK_TABLE_FORMAT_H

#include "format.h"

#define TABLE_MAGIC "PROFTAB"
#define TABLE_SUFFIX ".table"
#define TABLE_NO_SLOT UINT32_MAX

enum { TABLE_VERSION = 1, TABLE_GROUP_SLOTS = 8, TABLE_SITE_VALUES = 16, TABLE_NO_RULE = 0xff };

struct table_amount {
    uint32_t low, high;
};

struct table_head {
    uint32_t one;   /* tells the byte order */
    uint32_t sites; /* how many follow the groups */
    struct table_amount saves, runs, sum_max;
};

struct table_group {
    uint8_t rules[TABLE_GROUP_SLOTS]; /* TABLE_NO_RULE until the slot has been counted */
    struct table_amount amounts[TABLE_GROUP_SLOTS];
};

struct table_sample {
    struct table_amount value, count; /* no value while the count is 0 */
};

/* The most frequent values of one slot. One value may stand in several samples. */
struct table_site {
    uint32_t slot;  /* TABLE_NO_SLOT while it is free */
    uint32_t taken; /* samples that have been handed out; may pass their number */
    struct table_sample samples[TABLE_SITE_VALUES];
};

/* Where each part starts, in bytes from the start of the file, and where the file ends. */
struct table_extent {
    uint64_t head, groups, sites, end;
};

static inline struct table_extent table_extent_of(uint32_t layout_size, uint32_t slots,
                                                  uint32_t sites)
{
    struct table_extent at;
    at.head = (sizeof(struct run_header) + (uint64_t)layout_size + 7) & ~(uint64_t)7;
    at.groups = at.head + sizeof(struct table_head);
    at.sites = at.groups + (slots / TABLE_GROUP_SLOTS + UINT64_C(1)) * sizeof(struct table_group);
    at.end = at.sites + (uint64_t)sites * sizeof(struct table_site);
    return at;
}

#endif
