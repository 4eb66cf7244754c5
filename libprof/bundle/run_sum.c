#include "bundle/run_sum.h"

#include <math.h>
#include <string.h>

#include "runtime/save.h"
#include "store/run_file.h"

/* A file with more counts in all stays apart, so that it cannot make a sum absurd. */
#define MAX_COUNTS (UINT64_C(1) << 52)
enum {
    MAX_SLOTS_A_BYTE = 64, /* a file that claims more stays apart, so memory follows the input */
    KEPT_VALUES = 64,      /* of a site, as when the runtime merges records */
};

struct run_sum {
    struct bundle_run first; /* of one file, which stays as it is unless another joins it */
    double first_factor, step;
    size_t files;
    struct profile members; /* the origins of all */
    uint64_t saves, runs, sum_max;
    uint64_t *amounts; /* by slot */
    VEC(struct run_entry) samples;
    struct map known_samples;
};

static const struct run_header *header_of(const struct bundle_run *run)
{
    return (const struct run_header *)run->data.data;
}

/* The bytes of the header and the layout. */
static size_t start_len(const struct bundle_run *run)
{
    return sizeof(struct run_header) + le32_get(header_of(run)->layout_size);
}

static struct run_scan records_of(const struct bundle_run *run)
{
    const uint8_t *data = (const uint8_t *)run->data.data;
    return (struct run_scan){data + start_len(run), data + run->data.len, .origin = run->origin.id};
}

/* Clears what tells one machine's file from another's. */
static struct run_header common_header(const struct bundle_run *run)
{
    struct run_header header = *header_of(run);
    header.origin = header.file_id = header.checksum = le64_of(0);
    header.merged_size = le32_of(0);
    return header;
}

/* Files with equal keys have the same counters in the same slots. */
static uint64_t layout_key(const struct bundle_run *run)
{
    const struct run_header header = common_header(run);
    return hash_and_u64(hash_bytes(&header, sizeof header),
                        hash_bytes(header_of(run) + 1, start_len(run) - sizeof header));
}

/* An enum counter_kind for each slot; NULL if the layout is unsound or memory is short. */
static const uint8_t *kinds_of(struct run_sums *sums, const struct bundle_run *run)
{
    if (le32_get(header_of(run)->slots) / MAX_SLOTS_A_BYTE > run->data.len)
        return NULL;
    const size_t known = sums->kinds.len;
    struct buf *kinds =
        vec_intern(&sums->kinds, &sums->known_kinds, layout_key(run), &(struct buf){0});
    if (sums->kinds.len > known && !run_file_list_kinds(run->data.data, kinds))
        buf_free(kinds);
    return kinds ? (const uint8_t *)kinds->data : NULL;
}

static bool is_count(enum run_rule rule)
{
    return rule != RUN_OR && rule != RUN_LEAST;
}

/* The sum of all counts, or UINT64_MAX if an entry does not fit its slot. */
static uint64_t count_all(const struct bundle_run *run, const uint8_t *kinds, uint64_t *edges)
{
    const uint64_t slots = le32_get(header_of(run)->slots);
    struct run_scan scan = records_of(run);
    uint64_t all = 0;
    *edges = 0;
    for (const struct run_record *record; (record = run_next_record(&scan));) {
        struct run_reader in = run_entries_of(record);
        for (struct run_entry entry; run_get_entry(&in, slots, &entry);) {
            const enum run_kind kind = kinds[entry.slot];
            if (entry.rule == RUN_SAMPLE ? !run_kind_is_site(kind)
                                         : entry.rule != run_rule_of(kind))
                return UINT64_MAX;
            all = run_add(all, is_count(entry.rule) ? entry.amount : 0);
            *edges += entry.rule == RUN_ADD_EDGE ? entry.amount : 0;
        }
        if (in.damaged)
            return UINT64_MAX;
    }
    return run_add(run_add(all, scan.saves), run_add(scan.runs, scan.sum_max));
}

bool run_sums_survey(struct run_sums *sums, struct bundle_run *run, uint64_t *total)
{
    const uint8_t *kinds = kinds_of(sums, run);
    run->counts = kinds ? count_all(run, kinds, total) : UINT64_MAX;
    return run->counts <= MAX_COUNTS;
}

static bool add_entries(struct run_sum *sum, const struct run_record *record, uint64_t slots,
                        uint64_t times)
{
    struct run_reader in = run_entries_of(record);
    for (struct run_entry entry; run_get_entry(&in, slots, &entry);) {
        const uint64_t amount = entry.amount * (is_count(entry.rule) ? times : 1);
        if (entry.rule != RUN_SAMPLE) {
            sum->amounts[entry.slot] = run_merge(entry.rule, sum->amounts[entry.slot], amount);
            continue;
        }
        entry.amount = 0;
        struct run_entry *sample = vec_intern(&sum->samples, &sum->known_samples,
                                              hash_and_u64(entry.value, entry.slot), &entry);
        if (!sample)
            return false;
        sample->amount = run_add(sample->amount, amount);
    }
    return true;
}

static bool add_file(struct run_sum *sum, const struct bundle_run *run, double factor)
{
    const uint64_t slots = le32_get(header_of(run)->slots),
                   times = (uint64_t)round(factor / sum->step);
    if (!sum->amounts && !(sum->amounts = calloc(slots + 1, sizeof *sum->amounts)))
        return false;
    struct run_scan scan = records_of(run);
    for (const struct run_record *record; (record = run_next_record(&scan));)
        if (!add_entries(sum, record, slots, times))
            return false;
    sum->saves = run_add(sum->saves, scan.saves);
    sum->runs = run_add(sum->runs, scan.runs * times);
    sum->sum_max = run_add(sum->sum_max, scan.sum_max * times);
    return bundle_run_list_origins(run, &sum->members);
}

bool run_sums_add(struct run_sums *sums, struct bundle_run *run, double factor, double step)
{
    uint64_t edges;
    if (!run->counts)
        run_sums_survey(sums, run, &edges);
    uint64_t key = hash_and_u64(layout_key(run), hash_bytes(&run->weight, sizeof run->weight));
    if ((double)run->counts * round(factor / step) > (double)MAX_COUNTS)
        key = hash_and_u64(key, run->origin.id);
    struct run_sum *sum =
        vec_intern(&sums->sums, &sums->known_sums, key, &(struct run_sum){.step = step});
    if (!sum)
        return false;
    if (++sum->files == 1) {
        sum->first = *run;
        sum->first_factor = factor;
        *run = (struct bundle_run){0};
        return true;
    }
    if (sum->files == 2 && !add_file(sum, &sum->first, sum->first_factor))
        return false;
    return add_file(sum, run, factor);
}

static int commonest_first(const void *first, const void *second)
{
    const struct run_entry *a = first, *b = second;
    if (a->slot != b->slot)
        return ORDER(a->slot, b->slot);
    return a->amount != b->amount ? ORDER(b->amount, a->amount) : ORDER(a->value, b->value);
}

static void put_entry(struct buf *out, uint64_t *last_slot, struct run_entry entry)
{
    uint8_t bytes[RUN_MAX_ENTRY_SIZE];
    struct run_writer writer = {bytes, bytes + sizeof bytes, .slot = *last_slot};
    run_put_entry(&writer, entry);
    buf_add(out, bytes, (size_t)(writer.at - bytes));
    *last_slot = entry.slot;
}

static void put_entries(struct run_sum *sum, const uint8_t *kinds, struct buf *out)
{
    vec_sort(&sum->samples, commonest_first);
    uint64_t last_slot = 0;
    size_t next = 0;
    for (uint64_t slot = 0; slot < le32_get(header_of(&sum->first)->slots); slot++) {
        for (size_t rank = 0; next < sum->samples.len && sum->samples.at[next].slot == slot; next++)
            if (rank++ < KEPT_VALUES)
                put_entry(out, &last_slot, sum->samples.at[next]);
        if (sum->amounts[slot])
            put_entry(out, &last_slot,
                      (struct run_entry){slot, run_rule_of(kinds[slot]), sum->amounts[slot], 0});
    }
}

/* Replaces `first` with a run file of one record, whose ID follows from what it holds. */
static bool write_sum(struct run_sum *sum, const uint8_t *kinds)
{
    struct bundle_run run = {.weight = sum->first.weight * sum->step};
    struct run_header header = common_header(&sum->first);
    const struct run_record record = {
        .saves = le64_of(sum->saves), .runs = le64_of(sum->runs), .sum_max = le64_of(sum->sum_max)};
    header.origin = le64_of(
        hash_bytes(sum->members.origins.at, sum->members.origins.len * sizeof(struct origin)));
    buf_add(&run.data, &header, sizeof header);
    buf_add(&run.data, header_of(&sum->first) + 1, start_len(&sum->first) - sizeof header);
    buf_add(&run.data, &record, sizeof record);
    put_entries(sum, kinds, &run.data);
    if (!run.data.failed)
        run_file_seal(run.data.data, run.data.len);
    run.members = sum->members;
    sum->members = (struct profile){0};
    bundle_run_clear(&sum->first);
    sum->first = run;
    return !run.data.failed;
}

bool run_sums_finish(struct run_sums *sums, struct bundle *bundle, prof_error *err)
{
    vec_each (sum, &sums->sums) {
        if (sum->files == 1)
            sum->first.weight *= sum->first_factor;
        else if (!write_sum(sum, kinds_of(sums, &sum->first)))
            return fail_memory(err);
        if (!bundle_take_run(bundle, &sum->first, err))
            return false;
    }
    return true;
}

void run_sums_clear(struct run_sums *sums)
{
    vec_each (kinds, &sums->kinds)
        buf_free(kinds);
    vec_each (sum, &sums->sums) {
        bundle_run_clear(&sum->first);
        profile_clear(&sum->members);
        free(sum->amounts);
        vec_free(&sum->samples);
        map_free(&sum->known_samples);
    }
    vec_free(&sums->kinds);
    vec_free(&sums->sums);
    map_free(&sums->known_kinds);
    map_free(&sums->known_sums);
}
