/* Reads a recording and writes every report. Input without the magic is taken for a bare body. */
#include <string.h>

#include "sample/format.h"
#include "sample/report.h"

static void write_reports(const struct summary *summary)
{
    FILE *sink = fopen("/dev/null", "w");
    if (!sink)
        abort();
    sample_write_text(summary, NULL, SIZE_MAX, sink, NULL);
    sample_write_folded(summary, sink, NULL);
    sample_write_json(summary, NULL, sink);
    sample_write_html(summary, NULL, "fuzz", "/dev/null", NULL);
    fclose(sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    const size_t magic_len = strlen(RECORDING_MAGIC);
    const struct cursor in = cursor_over(data, len);
    struct recording recording = {0};
    struct summary summary = {0};
    /* The second body is merged into the first, and scaled. */
    const bool ok = len >= magic_len && memcmp(data, RECORDING_MAGIC, magic_len) == 0
                        ? recording_decode(in, &recording, NULL)
                        : recording_decode_body(in, 1000, &recording, NULL) &&
                              recording_decode_body(in, 300, &recording, NULL);
    if (ok && summary_build(&summary, &recording, NULL)) {
        uint64_t samples = 0;
        vec_each (call, &summary.calls)
            samples += call->self;
        if (samples != recording.samples)
            abort();
        write_reports(&summary);
    }
    summary_free(&summary);
    recording_free(&recording);
    return 0;
}
