/* SPDX-License-Identifier: 0BSD */
/* Adding a record to a table while other processes do. Only a site's rarest values can be lost. */
#include "table.h"

#define RELAXED __ATOMIC_RELAXED

static uint64_t amount_get(const struct table_amount *place)
{
    return __atomic_load_n(&place->low, __ATOMIC_ACQUIRE) |
           (uint64_t)__atomic_load_n(&place->high, RELAXED) << 32;
}

static void amount_set(struct table_amount *place, uint64_t value)
{
    __atomic_store_n(&place->high, (uint32_t)(value >> 32), RELAXED);
    __atomic_store_n(&place->low, (uint32_t)value, __ATOMIC_RELEASE);
}

static void amount_add(struct table_amount *place, uint64_t amount)
{
    const uint32_t low = (uint32_t)amount;
    const bool carry = __atomic_add_fetch(&place->low, low, __ATOMIC_RELEASE) < low;
    const uint32_t high = (uint32_t)(amount >> 32) + carry;
    if (high)
        __atomic_fetch_add(&place->high, high, RELAXED);
}

/* The least is that of ranks among a binary's functions, which fit one word. */
static void amount_keep_least(struct table_amount *place, uint64_t amount)
{
    const uint32_t rank = amount < UINT32_MAX ? (uint32_t)amount : UINT32_MAX;
    uint32_t held = __atomic_load_n(&place->low, RELAXED);
    while (!held || rank < held)
        if (__atomic_compare_exchange_n(&place->low, &held, rank, false, RELAXED, RELAXED))
            return;
}

static void add_counter(const struct mapped_table *table, const struct run_entry *entry)
{
    struct table_group *group = &table->groups[entry->slot / TABLE_GROUP_SLOTS];
    struct table_amount *place = &group->amounts[entry->slot % TABLE_GROUP_SLOTS];
    __atomic_store_n(&group->rules[entry->slot % TABLE_GROUP_SLOTS], (uint8_t)entry->rule, RELAXED);
    if (entry->rule == RUN_OR) {
        __atomic_fetch_or(&place->low, (uint32_t)entry->amount, RELAXED);
        __atomic_fetch_or(&place->high, (uint32_t)(entry->amount >> 32), RELAXED);
    } else if (entry->rule == RUN_LEAST) {
        amount_keep_least(place, entry->amount);
    } else {
        amount_add(place, entry->amount);
    }
}

/* Finds or claims the slot's site. Near slots get near places, so that a save touches few pages. */
static struct table_site *site_of(const struct mapped_table *table, uint32_t slot)
{
    enum { NEAR = 16 };
    uint32_t place = (uint32_t)(run_mix(0, slot / NEAR) >> 33) + slot % NEAR;
    for (uint32_t tries = 0; tries < table->site_count; tries++, place++) {
        struct table_site *site = &table->sites[place % table->site_count];
        uint32_t owner = __atomic_load_n(&site->slot, RELAXED);
        if (owner == TABLE_NO_SLOT &&
            __atomic_compare_exchange_n(&site->slot, &owner, slot, false, RELAXED, RELAXED))
            return site;
        if (owner == slot)
            return site;
    }
    return NULL;
}

static void add_to_site(struct table_site *site, uint64_t value, uint64_t count)
{
    struct table_sample *rarest = site->samples;
    uint64_t least = UINT64_MAX;
    for (struct table_sample *sample = site->samples; sample < site->samples + TABLE_SITE_VALUES;
         sample++) {
        const uint64_t held = amount_get(&sample->count);
        if (held && amount_get(&sample->value) == value) {
            amount_add(&sample->count, count);
            return;
        }
        if (held < least) {
            least = held;
            rarest = sample;
        }
    }
    const uint32_t unused = __atomic_load_n(&site->taken, RELAXED) < TABLE_SITE_VALUES
                                ? __atomic_fetch_add(&site->taken, 1, RELAXED)
                                : TABLE_SITE_VALUES;
    if (unused >= TABLE_SITE_VALUES && least > count) {
        /* Newcomers wear the rarest value down, so that one which keeps coming gets in. */
        amount_set(&rarest->count, least - count);
        return;
    }
    struct table_sample *sample = unused < TABLE_SITE_VALUES ? &site->samples[unused] : rarest;
    amount_set(&sample->value, value);
    amount_set(&sample->count, count);
}

void table_add(const struct mapped_table *table, const struct run_record *record)
{
    struct run_reader in = run_entries_of(record);
    for (struct run_entry entry; run_get_entry(&in, table->slot_count, &entry);) {
        if (entry.rule != RUN_SAMPLE) {
            add_counter(table, &entry);
            continue;
        }
        struct table_site *site = site_of(table, (uint32_t)entry.slot);
        if (site)
            add_to_site(site, entry.value, entry.amount);
    }
    amount_add(&table->head->sum_max, le64_get(record->sum_max));
    amount_add(&table->head->runs, le64_get(record->runs));
    /* Last, since readers take this for the file's sequence number. */
    amount_add(&table->head->saves, le64_get(record->saves));
}
