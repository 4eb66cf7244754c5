#include "trace/ledger.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"

enum { MOST_NAME_BYTES_HELD = 256 << 10, MOST_LINKS_SHOWN = 32 };

/* A row's `name` is the place of its text, in units of this many bytes, or else a link. */
enum { NAME_UNIT = 8 };
#define IS_CHAIN (UINT32_C(1) << 31)

/* Where there is no room for a temporary file, the names stay in memory. */
static void spill_names(struct ledger *ledger)
{
    if (!ledger->spill)
        ledger->spill = tmpfile();
    ledger->cannot_spill = !ledger->spill || !fs_write_all(fileno(ledger->spill),
                                                           ledger->names.data, ledger->names.len);
    if (ledger->cannot_spill)
        return;
    ledger->spilled += ledger->names.len;
    buf_clear(&ledger->names);
}

static uint32_t add_row(struct ledger *ledger, uint64_t key, uint32_t parent, uint32_t name)
{
    char *room = buf_reserve(&ledger->rows, ledger_row_size(ledger));
    const uint32_t row = room && !ledger->failed ? keys_add(&ledger->keys, key) : LEDGER_NONE;
    ledger->failed = row == LEDGER_NONE;
    if (!ledger->failed) {
        memset(room, 0, ledger_row_size(ledger));
        *(struct ledger_row *)room = (struct ledger_row){.name = name, .parent = parent};
        buf_advance(&ledger->rows, ledger_row_size(ledger));
    }
    return row;
}

uint32_t ledger_add(struct ledger *ledger, uint64_t key, uint32_t parent, const char *name)
{
    static const char padding[NAME_UNIT];
    if (ledger->names.len > MOST_NAME_BYTES_HELD && !ledger->cannot_spill)
        spill_names(ledger);
    const uint64_t place = (ledger->spilled + ledger->names.len) / NAME_UNIT;
    buf_add_str(&ledger->names, name);
    buf_add(&ledger->names, padding, NAME_UNIT - ledger->names.len % NAME_UNIT);
    ledger->failed |= ledger->names.failed || place >= IS_CHAIN;
    return add_row(ledger, key, parent, (uint32_t)place);
}

uint32_t ledger_add_chain(struct ledger *ledger, uint64_t key, uint32_t parent, uint32_t link)
{
    return add_row(ledger, key, parent, link | IS_CHAIN);
}

static void append_text(const struct ledger *ledger, uint32_t name, struct buf *out)
{
    uint64_t at = (uint64_t)name * NAME_UNIT;
    if (at >= ledger->spilled) {
        buf_add_str(out, ledger->names.data + (at - ledger->spilled));
        return;
    }
    char piece[512];
    for (size_t len = sizeof piece; len == sizeof piece; at += len) {
        const ssize_t got = pread(fileno(ledger->spill), piece, sizeof piece, (off_t)at);
        out->failed |= got <= 0;
        len = got > 0 ? strnlen(piece, (size_t)got) : 0;
        buf_add(out, piece, len);
    }
}

static void append_chain(const struct ledger *ledger, uint32_t name, unsigned room, struct buf *out)
{
    const struct ledger_row *link = ledger_row(ledger, name & ~IS_CHAIN);
    if (link->name & IS_CHAIN) {
        if (room > 1)
            append_chain(ledger, link->name, room - 1, out);
        buf_add_str(out, room > 1 ? " > " : "... > ");
    }
    append_text(ledger, ledger_row(ledger, link->parent)->name, out);
}

const char *ledger_name(const struct ledger *ledger, uint32_t row, struct buf *scratch)
{
    const uint32_t name = ledger_row(ledger, row)->name;
    buf_clear(scratch);
    if (name & IS_CHAIN)
        append_chain(ledger, name, MOST_LINKS_SHOWN, scratch);
    else
        append_text(ledger, name, scratch);
    return buf_str(scratch);
}

void ledger_free(struct ledger *ledger)
{
    keys_free(&ledger->keys);
    buf_free(&ledger->rows);
    buf_free(&ledger->names);
    if (ledger->spill)
        fclose(ledger->spill);
}
