/* Binaries and static libraries, as the runtime's note is looked for or added. */
#include <stdlib.h>
#include <string.h>

#include "object/archive_writer.h"
#include "object/note.h"
#include "toolchain/registry/registry.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct binary_note note;
    if (note_parse(data, len, &note, NULL) && strlen(note.store) >= sizeof note.store)
        abort();
    holds_instrumented_code(data, len);
    struct archive_writer archive = {0};
    archive_writer_load(&archive, data, len, NULL);
    archive_writer_free(&archive);
    return 0;
}
