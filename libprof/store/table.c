#include "store/table.h"

#include <string.h>

#include "base/vec.h"
#include "runtime/save.h"
#include "runtime/table_format.h"

struct table_reader {
    const struct run_header *header;
    const struct table_head *head;
    const struct table_group *groups;
    struct table_site *sites; /* once they are sorted, those that have not been read */
    const struct table_site *sites_end;
    bool swapped; /* its writers have the other byte order */
};

static uint32_t word_of(const struct table_reader *table, uint32_t word)
{
    return table->swapped ? __builtin_bswap32(word) : word;
}

static uint64_t amount_of(const struct table_reader *table, struct table_amount stored)
{
    return word_of(table, stored.low) | (uint64_t)word_of(table, stored.high) << 32;
}

static bool open_table(struct table_reader *table, const struct buf *content, prof_error *err)
{
    const struct run_header *header = table->header = (const void *)content->data;
    if (content->len < sizeof *header)
        return fail_invalid(err, "cut short");
    if (le32_get(header->version) != TABLE_VERSION)
        return fail_invalid(err, "a table of version %u; this profctl reads version %d",
                            le32_get(header->version), TABLE_VERSION);
    if (le64_get(header->checksum) != run_header_checksum(header))
        return fail_invalid(err, "the header is damaged");
    const uint32_t layout_size = le32_get(header->layout_size), slots = le32_get(header->slots);
    struct table_extent at = table_extent_of(layout_size, slots, 0);
    if (at.end > content->len)
        return fail_invalid(err, "cut short");
    table->head = (const void *)(content->data + at.head);
    table->swapped = table->head->one != 1;
    at = table_extent_of(layout_size, slots, word_of(table, table->head->sites));
    if (word_of(table, table->head->one) != 1 || at.end != content->len)
        return fail_invalid(err, "the table's size is not the one that it states");
    table->groups = (const void *)(content->data + at.groups);
    table->sites = (void *)(content->data + at.sites);
    table->sites_end = (const void *)(content->data + at.end);
    return true;
}

static int site_order(const void *left, const void *right, void *table)
{
    const struct table_site *a = left, *b = right;
    return ORDER(word_of(table, a->slot), word_of(table, b->slot));
}

static void add_entry(struct buf *out, uint64_t *last_slot, struct run_entry entry)
{
    uint8_t bytes[RUN_MAX_ENTRY_SIZE];
    struct run_writer writer = {.at = bytes, .end = bytes + sizeof bytes, .slot = *last_slot};
    run_put_entry(&writer, entry);
    buf_add(out, bytes, (size_t)(writer.at - bytes));
    *last_slot = entry.slot;
}

/* Gives the sum of the counts. */
static uint64_t add_samples(struct table_reader *table, uint32_t slot, struct buf *out,
                            uint64_t *last_slot)
{
    uint64_t sum = 0;
    for (; table->sites < table->sites_end && word_of(table, table->sites->slot) == slot;
         table->sites++) {
        for (size_t i = 0; i < TABLE_SITE_VALUES; i++) {
            const struct table_sample *sample = &table->sites->samples[i];
            const uint64_t count = amount_of(table, sample->count);
            if (count)
                add_entry(
                    out, last_slot,
                    (struct run_entry){slot, RUN_SAMPLE, count, amount_of(table, sample->value)});
            sum = run_add(sum, count);
        }
    }
    return sum;
}

static void add_entries(struct table_reader *table, struct buf *out)
{
    uint64_t last_slot = 0;
    qsort_r(table->sites, (size_t)(table->sites_end - table->sites), sizeof *table->sites,
            site_order, table);
    for (uint32_t slot = 0; slot < le32_get(table->header->slots); slot++) {
        const struct table_group *group = &table->groups[slot / TABLE_GROUP_SLOTS];
        const uint8_t rule = group->rules[slot % TABLE_GROUP_SLOTS];
        const uint64_t amount = amount_of(table, group->amounts[slot % TABLE_GROUP_SLOTS]);
        const uint64_t sampled = add_samples(table, slot, out, &last_slot);
        /* A writer adds a site's values before its total, and may be between the two. */
        if (sampled > amount)
            add_entry(out, &last_slot, (struct run_entry){slot, RUN_ADD, sampled, 0});
        else if (amount && rule < RUN_SAMPLE)
            add_entry(out, &last_slot, (struct run_entry){slot, rule, amount, 0});
    }
}

static void seal(struct buf *file, size_t record_at)
{
    struct run_header *header = (struct run_header *)file->data;
    struct run_record *record = (struct run_record *)(file->data + record_at);
    record->size = le32_of((uint32_t)(file->len - record_at - sizeof *record));
    record_seal(record, header->origin);
    memcpy(header->magic, RUN_MAGIC, sizeof header->magic);
    header->version = le32_of(RUN_VERSION);
    header->merged_size = le32_of((uint32_t)file->len);
    header->checksum = le64_of(run_header_checksum(header));
}

bool table_to_run_file(struct buf *content, prof_error *err)
{
    if (content->len < sizeof TABLE_MAGIC ||
        memcmp(content->data, TABLE_MAGIC, sizeof TABLE_MAGIC) != 0)
        return true;
    struct table_reader table;
    if (!open_table(&table, content, err))
        return false;
    const struct run_record record = {.saves = le64_of(amount_of(&table, table.head->saves)),
                                      .runs = le64_of(amount_of(&table, table.head->runs)),
                                      .sum_max = le64_of(amount_of(&table, table.head->sum_max))};
    const size_t record_at = sizeof *table.header + le32_get(table.header->layout_size);
    struct buf file = {0};
    buf_add(&file, content->data, record_at);
    buf_add(&file, &record, sizeof record);
    add_entries(&table, &file);
    if (file.failed) {
        buf_free(&file);
        return fail_memory(err);
    }
    seal(&file, record_at);
    buf_free(content);
    *content = file;
    return true;
}
