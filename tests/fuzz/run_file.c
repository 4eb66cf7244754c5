/* Run files and tables. Checksums are put right first, as a forger would, and also left as they
 * are. */
#include <stdlib.h>
#include <string.h>

#include "runtime/save.h"
#include "store/run_file.h"
#include "store/table.h"

/* Far below the format's limit, which is reached only by counting up to it. */
enum { FUZZED_SLOTS = 1 << 16 };

static void decode(const uint8_t *data, size_t len)
{
    struct run_summary quick, full;
    struct profile profile = {0};
    struct buf file = {0};
    buf_add(&file, data, len);
    if (len && !file.failed && table_to_run_file(&file, NULL)) {
        data = (const uint8_t *)file.data;
        len = file.len;
    }
    struct target *raw = target_put(&profile, "raw");
    const bool summed = run_file_decode(data, len, &quick, NULL, NULL);
    if (raw && run_file_decode(data, len, &full, raw, NULL) &&
        (!summed || memcmp(&quick.origin, &full.origin, sizeof full.origin) != 0))
        abort();
    profile_clear(&profile);
    buf_free(&file);
}

static void forge(uint8_t *data, size_t len)
{
    struct run_header *header = (struct run_header *)data;
    size_t at = sizeof *header + le32_get(header->layout_size);
    if (at > len)
        return;
    header->layout_checksum = le64_of(run_checksum(0, header + 1, at - sizeof *header));
    header->checksum = le64_of(run_header_checksum(header));
    while (len - at >= sizeof(struct run_record)) {
        struct run_record *record = (struct run_record *)(data + at);
        if (record_size(record) > len - at)
            break;
        record_seal(record, header->origin);
        at += record_size(record);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    decode(data, len);
    if (len < sizeof(struct run_header) ||
        le32_get(((const struct run_header *)data)->slots) > FUZZED_SLOTS)
        return 0;
    uint8_t *copy = malloc(len);
    if (copy) {
        memcpy(copy, data, len);
        forge(copy, len);
        decode(copy, len);
    }
    free(copy);
    return 0;
}
