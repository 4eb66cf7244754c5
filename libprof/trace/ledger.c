#include "trace/ledger.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"

enum { MOST_NAME_BYTES_HELD = 1 << 20 };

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

uint32_t ledger_add(struct ledger *ledger, uint64_t key, uint32_t parent, const char *name)
{
    if (ledger->names.len > MOST_NAME_BYTES_HELD && !ledger->cannot_spill)
        spill_names(ledger);
    const struct ledger_row head = {.name_at = ledger->spilled + ledger->names.len,
                                    .name_len = (uint32_t)strlen(name),
                                    .parent = parent};
    buf_add(&ledger->names, name, head.name_len);
    char *room = buf_reserve(&ledger->rows, ledger_row_size(ledger));
    const bool has_room = room && !ledger->names.failed && !ledger->failed;
    const uint32_t row = has_room ? keys_add(&ledger->keys, key) : LEDGER_NONE;
    ledger->failed = row == LEDGER_NONE;
    if (!ledger->failed) {
        memset(room, 0, ledger_row_size(ledger));
        memcpy(room, &head, sizeof head);
        buf_advance(&ledger->rows, ledger_row_size(ledger));
    }
    return row;
}

const char *ledger_name(const struct ledger *ledger, uint32_t row, struct buf *scratch)
{
    const struct ledger_row *head = ledger_row(ledger, row);
    buf_clear(scratch);
    if (head->name_at >= ledger->spilled) {
        buf_add(scratch, buf_str(&ledger->names) + (head->name_at - ledger->spilled),
                head->name_len);
        return buf_str(scratch);
    }
    char *room = buf_reserve(scratch, head->name_len);
    if (room &&
        pread(fileno(ledger->spill), room, head->name_len, (off_t)head->name_at) == head->name_len)
        buf_advance(scratch, head->name_len);
    else
        scratch->failed = true;
    return scratch->failed ? "" : buf_str(scratch);
}

void ledger_free(struct ledger *ledger)
{
    keys_free(&ledger->keys);
    buf_free(&ledger->rows);
    buf_free(&ledger->names);
    if (ledger->spill)
        fclose(ledger->spill);
}
