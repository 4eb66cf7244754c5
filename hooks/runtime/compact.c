/* SPDX-License-Identifier: 0BSD */
/* Merging records down. The entries carry their rules, so this knows no compiler and no layout. */
#include "save.h"

/* Twice what either compiler keeps of one run. */
enum { KEPT_VALUES = 64 };

struct slot_tally {
    uint64_t amount;
    uint32_t samples; /* the index of the first, or 0 */
    uint8_t rule, sample_count;
};

struct sample {
    uint64_t value, count;
    uint32_t next;
};

struct tallies {
    struct slot_tally *slots;
    struct sample *samples;
    uint32_t last_sample;
};

static void add_sample(struct tallies *all, struct slot_tally *site, uint64_t value, uint64_t count)
{
    struct sample *rarest = NULL;
    for (uint32_t i = site->samples; i; i = all->samples[i].next) {
        struct sample *sample = &all->samples[i];
        if (sample->value == value) {
            sample->count = run_add(sample->count, count);
            return;
        }
        if (!rarest || sample->count < rarest->count)
            rarest = sample;
    }
    if (!rarest || site->sample_count < KEPT_VALUES) {
        all->samples[++all->last_sample] = (struct sample){value, count, site->samples};
        site->samples = all->last_sample;
        site->sample_count++;
    } else if (rarest->count > count) {
        /* Newcomers wear the rarest value down, so that one which keeps coming gets in. */
        rarest->count -= count;
    } else {
        rarest->value = value;
        rarest->count = count;
    }
}

static bool add_record(struct tallies *all, const struct run_record *record, uint64_t slots)
{
    struct run_reader in = run_entries_of(record);
    for (struct run_entry entry; run_get_entry(&in, slots, &entry);) {
        struct slot_tally *tally = &all->slots[entry.slot];
        if (entry.rule == RUN_SAMPLE) {
            add_sample(all, tally, entry.value, entry.amount);
        } else {
            tally->rule = (uint8_t)entry.rule;
            tally->amount = run_merge(entry.rule, tally->amount, entry.amount);
        }
    }
    return !in.damaged;
}

static void put_tallies(struct run_writer *out, const struct tallies *all, uint64_t slots)
{
    for (uint64_t slot = 0; slot < slots; slot++) {
        const struct slot_tally *tally = &all->slots[slot];
        for (uint32_t i = tally->samples; i; i = all->samples[i].next)
            run_put_entry(out, (struct run_entry){slot, RUN_SAMPLE, all->samples[i].count,
                                                  all->samples[i].value});
        if (tally->amount)
            run_put_entry(out, (struct run_entry){slot, tally->rule, tally->amount, 0});
    }
}

bool compact_records(struct run_scan scan, uint64_t slots, struct space *merged)
{
    /* A sample takes three bytes or more, and merged entries are no longer than their sources. */
    const uint64_t size = (uint64_t)(scan.end - scan.at);
    struct space work;
    if (!space_get(&work,
                   slots * sizeof(struct slot_tally) + (size / 3 + 1) * sizeof(struct sample)))
        return false;
    struct tallies all = {.slots = (struct slot_tally *)work.data};
    all.samples = (struct sample *)(all.slots + slots);
    bool ok = true;
    for (const struct run_record *record; ok && (record = run_next_record(&scan));)
        ok = add_record(&all, record, slots);
    ok = ok && !scan.gave_up &&
         space_get(merged, sizeof(struct run_record) + size + RUN_MAX_ENTRY_SIZE);
    if (ok) {
        struct run_record *record = record_in(merged);
        uint8_t *entries = (uint8_t *)(record + 1);
        struct run_writer out = {.at = entries, .end = merged->data + merged->size};
        put_tallies(&out, &all, slots);
        record->size = le32_of((uint32_t)(out.at - entries));
        record->saves = le64_of(scan.saves);
        record->runs = le64_of(scan.runs);
        record->sum_max = le64_of(scan.sum_max);
    }
    space_release(&work);
    return ok;
}
