/* Profile files, and one source's bytes without the checksums that guard them. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "profile/file.h"
#include "profile/graph.h"
#include "profile/scale.h"
#include "profile/source_codec.h"

/* What is done to an imported profile must be safe with any graph, and keep it writable. */
static void exercise(struct profile *profile)
{
    vec_each (target, &profile->targets)
        vec_each (source, &target->sources)
            vec_each (function, &source->functions)
                if (function->shapes.len > 1 && function->shapes.at->graph_len)
                    shape_transfer_edges(function->shapes.at, function->shapes.at + 1);
    profile_scale(profile, 0.3);
    struct buf first = {0}, second = {0};
    struct profile again = {0};
    profile_encode(profile, PROFILE_WITH_LOOKUP, &first);
    if (!profile_decode(first.data, first.len, &again, NULL))
        abort();
    profile_encode(&again, PROFILE_WITH_LOOKUP, &second);
    if (first.len != second.len || memcmp(first.data, second.data, first.len) != 0)
        abort();
    profile_clear(&again);
    buf_free(&first);
    buf_free(&second);
}

static void decode_file(const void *data, size_t len)
{
    struct profile head = {0}, profile = {0};
    uint64_t total;
    const bool passed = profile_survey(data, len, &head, &total, NULL);
    const bool decoded = profile_decode(data, len, &profile, NULL);
    if (passed && (!decoded || total != profile_total(&profile)))
        abort();
    profile_clear(&head);
    profile_clear(&profile);
}

/* The directory's checksum is put right, as a forger would. */
static void decode_forged(const uint8_t *data, size_t len)
{
    enum { BEFORE_LENGTH = 12, BEFORE_CHECKSUM = 16 };
    struct cursor in = cursor_over(data, len);
    cursor_take(&in, BEFORE_LENGTH);
    const uint32_t directory_len = cursor_u32(&in);
    cursor_u64(&in);
    if (in.failed || directory_len > cursor_left(&in))
        return;
    struct buf forged = {0};
    buf_add(&forged, data, BEFORE_CHECKSUM);
    buf_add_u64(&forged, hash_bytes(in.at, directory_len));
    buf_add(&forged, in.at, cursor_left(&in));
    decode_file(forged.data, forged.len);
    buf_free(&forged);
}

static void decode_source(const uint8_t *data, size_t len)
{
    struct profile profile = {0};
    struct profile_sum sum = {0};
    struct survey survey = {.into = target_put(&sum.counts, "target"), .idle = &sum.idle};
    struct survey again = survey;
    const bool passed = source_survey(cursor_over(data, len), 1, false, &survey, NULL);
    if (passed != source_survey(cursor_over(data, len), 1, false, &again, NULL) ||
        survey.total != again.total || survey.items != again.items)
        abort();
    profile_sum_clear(&sum);
    const bool decoded =
        source_decode(cursor_over(data, len), 1, false, target_put(&profile, "target"), NULL);
    if (passed && (!decoded || survey.total != profile_total(&profile)))
        abort();
    if (decoded)
        exercise(&profile);
    profile_clear(&profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    decode_file(data, len);
    decode_forged(data, len);
    decode_source(data, len);
    return 0;
}
