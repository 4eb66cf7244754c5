/* A history's file. Each key is written once, and the lists refer to it by its place. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "evidence/history.h"

static const char magic[] = "\x89HISTORY";
enum { MAGIC_BYTES = sizeof magic - 1, VERSION = 1, SHARE_UNIT = 1000000000 };

static void add_share(struct buf *out, double share)
{
    buf_add_varint(out, isnan(share) ? 0 : 1 + (uint64_t)(share * SHARE_UNIT));
}

static double take_share(struct cursor *in)
{
    const uint64_t stored = cursor_varint(in);
    return stored ? fmin((double)(stored - 1) / SHARE_UNIT, 1) : NAN;
}

/* Frees the part. */
static void add_part(struct buf *out, struct buf *part)
{
    buf_add_varint(out, part->len);
    buf_add_u64(out, hash_bytes(buf_str(part), part->len));
    buf_add(out, buf_str(part), part->len);
    out->failed |= part->failed;
    buf_free(part);
}

static struct cursor take_part(struct cursor *in)
{
    const size_t len = cursor_count(in);
    const uint64_t hash = cursor_u64(in);
    struct cursor part = cursor_split(in, len);
    if (in->failed || hash_bytes(part.at, len) != hash)
        part = (struct cursor){in->end, in->end, true};
    return part;
}

static void add_summary(struct buf *out, const struct history_summary *summary)
{
    const uint64_t numbers[] = {summary->epoch,        summary->sequence,  summary->runs,
                                summary->earlier_days, summary->first_day, summary->days,
                                summary->dated_runs,   summary->weight,    summary->settled};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        buf_add_varint(out, numbers[i]);
    add_share(out, summary->reach);
    add_share(out, summary->cover);
}

static bool take_summary(struct cursor *file, struct history_summary *summary, prof_error *err)
{
    const uint8_t *start = cursor_take(file, MAGIC_BYTES);
    const uint32_t version = cursor_u32(file);
    if (file->failed || memcmp(start, magic, MAGIC_BYTES) != 0)
        return fail_invalid(err, "damaged");
    if (version > VERSION)
        return fail(err, "written by a newer profctl (format %u)", version);
    struct cursor in = take_part(file);
    summary->epoch = (uint32_t)cursor_varint(&in);
    summary->sequence = cursor_varint(&in);
    summary->runs = cursor_varint(&in);
    summary->earlier_days = cursor_varint(&in);
    summary->first_day = cursor_varint(&in);
    summary->days = cursor_varint(&in);
    summary->dated_runs = cursor_varint(&in);
    summary->weight = cursor_varint(&in);
    summary->settled = cursor_varint(&in);
    summary->reach = take_share(&in);
    summary->cover = take_share(&in);
    return !in.failed || fail_invalid(err, "damaged");
}

static void add_counts(struct buf *out, const edge_counts *keys, const edge_counts *counts)
{
    size_t place = 0;
    buf_add_varint(out, counts->len);
    vec_each (edge, counts) {
        const size_t from = place;
        while (place < keys->len && keys->at[place].key != edge->key)
            place++;
        buf_add_varint(out, place++ - from);
        buf_add_varint(out, edge->count);
    }
}

/* False when memory is short. */
static bool take_counts(struct cursor *in, const edge_counts *keys, edge_counts *counts)
{
    size_t place = 0;
    for (size_t left = cursor_count(in); left && !in->failed; left--) {
        const uint64_t skipped = cursor_varint(in), count = cursor_varint(in);
        if (skipped >= keys->len - place || !count) {
            in->failed = true;
            break;
        }
        place += (size_t)skipped;
        if (!vec_add(counts, (struct edge_count){keys->at[place++].key, count}))
            return false;
    }
    return true;
}

static void add_body(struct buf *out, const struct history *history)
{
    edge_counts keys = {0};
    out->failed |= !edges_add(&keys, &history->seen);
    vec_each (period, &history->periods)
        out->failed |= !edges_add(&keys, &period->counts);
    buf_add_varint(out, keys.len);
    vec_each (edge, &keys)
        buf_add_u64(out, edge->key);
    add_counts(out, &keys, &history->seen);
    buf_add_varint(out, history->periods.len);
    vec_each (period, &history->periods) {
        buf_add_varint(out, period->day);
        buf_add_varint(out, period->runs);
        buf_add_varint(out, period->weight);
        add_counts(out, &keys, &period->counts);
    }
    vec_free(&keys);
}

static bool take_keys(struct cursor *in, edge_counts *keys)
{
    for (size_t left = cursor_count(in); left && !in->failed; left--) {
        const uint64_t key = cursor_u64(in);
        in->failed |= keys->len && key <= keys->at[keys->len - 1].key;
        if (!vec_add(keys, (struct edge_count){key, 0}))
            return false;
    }
    return true;
}

static bool take_lists(struct cursor *in, const edge_counts *keys, struct history *history)
{
    if (!take_counts(in, keys, &history->seen))
        return false;
    const size_t periods = cursor_count(in);
    uint64_t earliest = history->summary.first_day;
    in->failed |= periods > HISTORY_MAX_PERIODS;
    while (!in->failed && history->periods.len < periods) {
        struct period *period = vec_push(&history->periods);
        if (!period)
            return false;
        period->day = cursor_varint(in);
        period->runs = cursor_varint(in);
        period->weight = cursor_varint(in);
        in->failed |= period->day < earliest;
        earliest = period->day;
        if (!take_counts(in, keys, &period->counts))
            return false;
    }
    return true;
}

void history_encode(const struct history *history, struct buf *out)
{
    struct buf part = {0};
    buf_add_str(out, magic);
    buf_add_u32(out, VERSION);
    add_summary(&part, &history->summary);
    add_part(out, &part);
    add_body(&part, history);
    add_part(out, &part);
}

bool history_decode_summary(const void *data, size_t len, struct history_summary *summary,
                            prof_error *err)
{
    struct cursor file = cursor_over(data, len);
    return take_summary(&file, summary, err);
}

bool history_decode(const void *data, size_t len, struct history *history, prof_error *err)
{
    struct cursor file = cursor_over(data, len);
    *history = (struct history){0};
    if (!take_summary(&file, &history->summary, err))
        return false;
    struct cursor in = take_part(&file);
    edge_counts keys = {0};
    bool ok = take_keys(&in, &keys);
    if (ok)
        ok = take_lists(&in, &keys, history);
    vec_free(&keys);
    if (!ok)
        return fail_memory(err);
    return !in.failed || fail_invalid(err, "damaged");
}
