#include "trace/totals.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"

enum { MOST_NAME_BYTES_HELD = 256 << 10, MOST_LINKS_SHOWN = 32 };

/* A row's `name` is the place of its text, in units of this many bytes, or else a link. */
enum { NAME_UNIT = 8 };
#define IS_CHAIN (UINT32_C(1) << 31)

/* Where there is no room for a temporary file, the names stay in memory. */
static void spill_names(struct totals *totals)
{
    if (!totals->spill)
        totals->spill = tmpfile();
    totals->cannot_spill = !totals->spill || !fs_write_all(fileno(totals->spill),
                                                           totals->names.data, totals->names.len);
    if (totals->cannot_spill)
        return;
    totals->spilled += totals->names.len;
    buf_clear(&totals->names);
}

static uint32_t add_row(struct totals *totals, uint64_t key, uint32_t parent, uint32_t name)
{
    char *room = buf_reserve(&totals->rows, totals_row_size(totals));
    const uint32_t row = room && !totals->failed ? keys_add(&totals->keys, key) : NO_ROW;
    totals->failed = row == NO_ROW;
    if (!totals->failed) {
        memset(room, 0, totals_row_size(totals));
        *(struct totals_row *)room = (struct totals_row){.name = name, .parent = parent};
        buf_advance(&totals->rows, totals_row_size(totals));
    }
    return row;
}

uint32_t totals_add(struct totals *totals, uint64_t key, uint32_t parent, const char *name)
{
    static const char padding[NAME_UNIT];
    if (totals->names.len > MOST_NAME_BYTES_HELD && !totals->cannot_spill)
        spill_names(totals);
    const uint64_t place = (totals->spilled + totals->names.len) / NAME_UNIT;
    buf_add_str(&totals->names, name);
    buf_add(&totals->names, padding, NAME_UNIT - totals->names.len % NAME_UNIT);
    totals->failed |= totals->names.failed || place >= IS_CHAIN;
    return add_row(totals, key, parent, (uint32_t)place);
}

uint32_t totals_add_chain(struct totals *totals, uint64_t key, uint32_t parent, uint32_t link)
{
    return add_row(totals, key, parent, link | IS_CHAIN);
}

static void append_text(const struct totals *totals, uint32_t name, struct buf *out)
{
    uint64_t at = (uint64_t)name * NAME_UNIT;
    if (at >= totals->spilled) {
        buf_add_str(out, totals->names.data + (at - totals->spilled));
        return;
    }
    char piece[512];
    for (size_t len = sizeof piece; len == sizeof piece; at += len) {
        const ssize_t got = pread(fileno(totals->spill), piece, sizeof piece, (off_t)at);
        out->failed |= got <= 0;
        len = got > 0 ? strnlen(piece, (size_t)got) : 0;
        buf_add(out, piece, len);
    }
}

static void append_chain(const struct totals *totals, uint32_t name, unsigned room, struct buf *out)
{
    const struct totals_row *link = totals_row(totals, name & ~IS_CHAIN);
    if (link->name & IS_CHAIN) {
        if (room > 1)
            append_chain(totals, link->name, room - 1, out);
        buf_add_str(out, room > 1 ? " > " : "... > ");
    }
    append_text(totals, totals_row(totals, link->parent)->name, out);
}

const char *totals_name(const struct totals *totals, uint32_t row, struct buf *scratch)
{
    const uint32_t name = totals_row(totals, row)->name;
    buf_clear(scratch);
    if (name & IS_CHAIN)
        append_chain(totals, name, MOST_LINKS_SHOWN, scratch);
    else
        append_text(totals, name, scratch);
    return buf_str(scratch);
}

void totals_free(struct totals *totals)
{
    keys_free(&totals->keys);
    buf_free(&totals->rows);
    buf_free(&totals->names);
    if (totals->spill)
        fclose(totals->spill);
}
