#include "toolchain/llvm/text.h"

#include <inttypes.h>
#include <string.h>

#include "record/spelling.h"
#include "toolchain/llvm/record.h"

#define UNKNOWN_CALLEE "** External Symbol **"
/* The very largest values have other meanings, and sums must not wrap. */
#define MAX_COUNT (UINT64_C(1) << 60)

void llvm_name_in(const struct llvm_naming *naming, const char *spelling,
                  const struct function *function, struct buf *name)
{
    buf_clear(name);
    if (function->scope) {
        buf_add_str(name, naming->base_names ? path_base(spelling) : spelling);
        buf_add_u8(name, (uint8_t)naming->separator);
    }
    buf_add_str(name, function->name);
}

void llvm_name_of(const struct llvm_naming *naming, const struct source *source,
                  const struct function *function, struct buf *name)
{
    const char *then = source->variants.len ? source->variants.at->spelling : source->path;
    if (function->scope && !naming->base_names && naming->known_then)
        llvm_name_in(naming, spelling_predict(naming->known_then, naming->known_now, then).s,
                     function, name);
    else
        llvm_name_in(naming, then, function, name);
}

/* The format has no quoting: these would be read as several lines, a comment or a heading. */
static bool can_write(const struct buf *name)
{
    return name->len && !strpbrk(name->data, "\r\n") && !strchr("#:", name->data[0]);
}

uint64_t llvm_entry_key(const struct buf *name, const struct shape *shape)
{
    return hash_and_u64(hash_str(buf_str(name)), shape->key.checksum);
}

bool llvm_text_has(const struct llvm_text *text, uint64_t entry_key)
{
    return map_get(&text->entry_at, entry_key) != NULL;
}

void llvm_text_name_callee(struct llvm_text *text, uint64_t target_key, const struct buf *name)
{
    if (map_get(&text->callees, target_key) || !can_write(name))
        return;
    const size_t offset = text->callee_names.len;
    buf_add_cstr(&text->callee_names, name->data);
    text->out.failed |=
        name->failed || text->callee_names.failed || !map_set(&text->callees, target_key, offset);
}

struct entry_writer {
    struct llvm_text *text;
    const struct shape *shape;
    uint64_t digest;
};

/* `what` says what was counted. */
static void put_count(struct entry_writer *writer, uint64_t count, uint64_t what)
{
    count = count < MAX_COUNT ? count : MAX_COUNT;
    buf_printf(&writer->text->out, "%" PRIu64 "\n", count);
    writer->digest += count * (hash_and_u64(writer->shape->key.checksum, what) | 1);
}

/* The first of the shape's values that is not before this one. */
static const struct value_count *seek_value(const struct shape *shape, uint32_t slot,
                                            uint64_t value)
{
    const struct value_count *values = shape->values.at;
    size_t i;
    BISECT(i, shape->values.len,
           values[i].slot < slot || (values[i].slot == slot && values[i].value < value));
    return i < shape->values.len && values[i].slot == slot ? &values[i] : NULL;
}

struct site_value {
    uint64_t value, count, precedence;
    const char *callee;
};

static bool goes_before(const struct site_value *a, const struct site_value *b)
{
    return a->count != b->count ? a->count > b->count : a->precedence > b->precedence;
}

/* Fills `best`, which has room for one more, with the site's commonest values. Gives how many. */
static size_t choose_values(const struct entry_writer *writer, enum llvm_site_kind kind,
                            uint32_t slot, struct site_value best[LLVM_SITE_VALUES + 1])
{
    const struct shape *shape = writer->shape;
    const uint32_t order_slot = slot + llvm_site_count(&shape->key, kind);
    size_t len = 0;
    for (const struct value_count *entry = seek_value(shape, slot, 0);
         entry && entry < shape->values.at + shape->values.len && entry->slot == slot; entry++) {
        const struct value_count *order = seek_value(shape, order_slot, entry->value);
        const uint64_t *name = map_get(&writer->text->callees, entry->value);
        if (kind == LLVM_CALL_SITE && !name)
            continue;
        const struct site_value choice = {
            entry->value, entry->count, order && order->value == entry->value ? order->count : 0,
            kind == LLVM_CALL_SITE ? writer->text->callee_names.data + *name : NULL};
        size_t at = len;
        for (; at && goes_before(&choice, &best[at - 1]); at--)
            best[at] = best[at - 1];
        best[at] = choice;
        len += len < LLVM_SITE_VALUES;
    }
    return len;
}

static void put_site(struct entry_writer *writer, enum llvm_site_kind kind, uint32_t slot)
{
    struct buf *out = &writer->text->out;
    struct site_value best[LLVM_SITE_VALUES + 1];
    size_t len = choose_values(writer, kind, slot, best);
    /* Clang weighs each target against the sum of those listed. */
    uint64_t rest = writer->shape->counters[slot];
    for (size_t i = 0; i < len; i++)
        rest -= best[i].count < rest ? best[i].count : rest;
    if (rest && kind == LLVM_CALL_SITE)
        best[len++] = (struct site_value){.count = rest, .callee = UNKNOWN_CALLEE};
    buf_printf(out, "%zu\n", len);
    for (const struct site_value *choice = best; choice < best + len; choice++) {
        if (choice->callee)
            buf_printf(out, "%s:", choice->callee);
        else
            buf_printf(out, "%" PRIu64 ":", choice->value);
        put_count(writer, choice->count,
                  hash_and_u64(choice->callee ? hash_str(choice->callee) : choice->value, slot));
    }
}

/* Even sites without values are listed: Clang takes a profile without them to be stale. */
static void put_sites(struct entry_writer *writer)
{
    const struct shape_key *key = &writer->shape->key;
    unsigned kinds = 0;
    for (enum llvm_site_kind kind = 0; kind < LLVM_SITE_KINDS; kind++)
        kinds += llvm_site_count(key, kind) != 0;
    if (kinds)
        buf_printf(&writer->text->out, "%u\n", kinds);
    for (enum llvm_site_kind kind = 0; kind < LLVM_SITE_KINDS; kind++) {
        const uint32_t sites = llvm_site_count(key, kind);
        if (sites)
            buf_printf(&writer->text->out, "%u\n%" PRIu32 "\n", kind, sites);
        for (uint32_t site = 0; site < sites; site++)
            put_site(writer, kind, llvm_site_slot(key, kind, site));
    }
}

void llvm_text_add(struct llvm_text *text, const struct buf *name, const struct shape *shape)
{
    text->out.failed |= name->failed;
    if (!shape_total(shape) || !can_write(name))
        return;
    struct entry_writer writer = {text, shape, 0};
    const uint32_t edges = shape->key.sizes[COUNTER_EDGE];
    buf_printf(&text->out, "%s\n%s\n%" PRIu64 "\n%" PRIu32 "\n", text->out.len ? "" : ":ir",
               name->data, shape->key.checksum, edges);
    for (uint32_t slot = 0; slot < edges; slot++)
        put_count(&writer, shape->counters[slot], slot);
    put_sites(&writer);
    const struct llvm_entry fresh = {llvm_entry_key(name, shape), 0};
    struct llvm_entry *entry = vec_intern(&text->entries, &text->entry_at, fresh.key, &fresh);
    text->out.failed |= !entry;
    if (entry)
        entry->digest += writer.digest;
}

/*
 * llvm-profdata adds up what has one name, as it should for the copies of an inline function.
 * Static namesakes stay apart, under names that nothing has: their counts still weigh in on what is
 * hot.
 */
static void add_function(struct llvm_text *text, const struct llvm_naming *naming,
                         const struct source *source, const struct function *function,
                         struct buf *name)
{
    vec_each (shape, &function->shapes) {
        llvm_name_of(naming, source, function, name);
        if (function->scope && llvm_text_has(text, llvm_entry_key(name, shape)))
            buf_printf(name, " in %016" PRIx64, source->key);
        llvm_text_add(text, name, shape);
    }
}

void llvm_text_add_target(struct llvm_text *text, const struct llvm_naming *naming,
                          const struct target *target)
{
    struct buf name = {0};
    vec_each (source, &target->sources) {
        vec_each (function, &source->functions) {
            llvm_name_of(naming, source, function, &name);
            llvm_text_name_callee(text, function_target_key(source, function), &name);
        }
    }
    vec_each (source, &target->sources)
        vec_each (function, &source->functions)
            add_function(text, naming, source, function, &name);
    buf_free(&name);
}

void llvm_text_free(struct llvm_text *text)
{
    buf_free(&text->out);
    vec_free(&text->entries);
    map_free(&text->entry_at);
    map_free(&text->callees);
    buf_free(&text->callee_names);
}
