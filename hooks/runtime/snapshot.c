/* SPDX-License-Identifier: 0BSD */
#include "save.h"

/* A small mapping mostly shares a page table with its neighbours, which a short run notices. */
enum { FIRST_SPACE = 1 << 16 };

static long walk_into(const struct counters *counters, struct sink *sink, size_t skip,
                      const struct space *space)
{
    *sink = (struct sink){.task = sink->task, .remote = counters->remote};
    sink->out = (struct run_writer){.at = space->data + skip, .end = space->data + space->size};
    counters->walk(sink, counters->part->root);
    return sink->out.full || sink->slots > RUN_MAX_SLOTS ? -1 : sink->out.at - (space->data + skip);
}

static long walk_with(const struct counters *counters, struct sink *sink, size_t skip,
                      struct space *space)
{
    for (uint64_t size = FIRST_SPACE; size < RUN_MAX_FILE_SIZE && space_get(space, size);
         size *= 8) {
        const long used = walk_into(counters, sink, skip, space);
        if (used >= 0)
            return used;
        space_release(space);
        if (!sink->out.full || sink->failed)
            break;
    }
    return -1;
}

long layout_take(const struct counters *counters, struct space *layout)
{
    return walk_with(counters, &(struct sink){.task = SINK_LAYOUT}, 0, layout);
}

static bool finish_snapshot(struct counters *counters, const struct sink *sink, long size,
                            const struct space *snapshot)
{
    counters->slots = sink->slots;
    counters->digest = sink->digest;
    if (size >= 0)
        *record_in(snapshot) = (struct run_record){.size = le32_of((uint32_t)size),
                                                   .saves = le64_of(1),
                                                   .runs = le64_of(1),
                                                   .sum_max = le64_of(sink->largest)};
    return size >= 0;
}

bool snapshot_take(struct counters *counters, struct space *snapshot)
{
    struct sink sink = {.task = SINK_COUNTS};
    const long size = walk_with(counters, &sink, sizeof(struct run_record), snapshot);
    return finish_snapshot(counters, &sink, size, snapshot);
}

bool snapshot_take_into(struct counters *counters, const struct space *snapshot)
{
    struct sink sink = {.task = SINK_COUNTS};
    const long size = walk_into(counters, &sink, sizeof(struct run_record), snapshot);
    return finish_snapshot(counters, &sink, size, snapshot);
}

/* What the earlier snapshot holds in the place of `wanted`. Slots must be asked for in order. */
static uint64_t earlier_amount(struct run_reader *earlier, const struct run_entry *wanted)
{
    struct run_reader ahead = *earlier;
    struct run_entry entry;
    while (run_get_entry(&ahead, RUN_MAX_SLOTS, &entry) && entry.slot <= wanted->slot) {
        if (entry.slot < wanted->slot)
            *earlier = ahead;
        else if (entry.rule == wanted->rule && entry.value == wanted->value)
            return entry.amount;
    }
    return 0;
}

struct run_record *snapshot_subtract(struct run_record *later, const struct run_record *earlier,
                                     struct space *difference)
{
    if (earlier && !space_get(difference, record_size(later) + RUN_MAX_ENTRY_SIZE))
        return NULL;
    return snapshot_subtract_into(later, earlier, difference);
}

struct run_record *snapshot_subtract_into(struct run_record *later,
                                          const struct run_record *earlier,
                                          const struct space *difference)
{
    if (!earlier)
        return later;
    struct run_record *record = record_in(difference);
    uint8_t *entries = (uint8_t *)(record + 1);
    struct run_writer out = {.at = entries, .end = difference->data + difference->size};
    struct run_reader now = run_entries_of(later);
    struct run_reader before = run_entries_of(earlier);
    uint64_t largest = 0;
    for (struct run_entry entry; run_get_entry(&now, RUN_MAX_SLOTS, &entry);) {
        const uint64_t held = earlier_amount(&before, &entry);
        const bool is_count = entry.rule != RUN_OR && entry.rule != RUN_LEAST;
        /* Racing threads can set a counter back. */
        if (is_count ? entry.amount <= held : entry.amount == held)
            continue;
        entry.amount -= is_count ? held : 0;
        if (entry.rule == RUN_ADD_EDGE && entry.amount > largest)
            largest = entry.amount;
        run_put_entry(&out, entry);
    }
    record->size = le32_of((uint32_t)(out.at - entries));
    record->saves = le64_of(1);
    record->sum_max = le64_of(largest);
    return record;
}
