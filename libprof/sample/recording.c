#include "sample/recording.h"

#include <string.h>

const char *recording_text(struct recording *recording, const char *text)
{
    const size_t len = strnlen(text, RECORDING_MAX_TEXT);
    uint64_t *number = map_put(&recording->text_numbers, hash_bytes(text, len));
    if (number && !*number) {
        strv_add_len(&recording->texts, text, len);
        *number = recording->texts.len;
    }
    return number && !recording->texts.failed ? recording->texts.at[*number - 1] : NULL;
}

uint64_t recording_key(const char *text, uint64_t value)
{
    return hash_and_u64((uintptr_t)text, value);
}

bool recording_keep_binary(struct recording *recording, struct sampled_binary binary,
                           uint32_t *number)
{
    const uint64_t key = recording_key(binary.path, recording_key(binary.identity, binary.state));
    const struct sampled_binary *kept =
        vec_intern(&recording->binaries, &recording->binary_numbers, key, &binary);
    *number = kept ? (uint32_t)(kept - recording->binaries.at) : 0;
    return kept != NULL;
}

bool recording_add_binary(struct recording *recording, struct sampled_binary binary,
                          uint32_t *number)
{
    binary.path = recording_text(recording, binary.path);
    binary.identity = recording_text(recording, binary.identity);
    return binary.path && binary.identity && recording_keep_binary(recording, binary, number);
}

bool recording_keep_frame(struct recording *recording, struct frame frame, uint32_t *number)
{
    uint64_t key = hash_and_u64((uint64_t)frame.binary << 32 | frame.line, frame.kind);
    key =
        recording_key(frame.file, recording_key(frame.function, recording_key(frame.source, key)));
    const struct frame *kept =
        vec_intern(&recording->frames, &recording->frame_numbers, key, &frame);
    *number = kept ? (uint32_t)(kept - recording->frames.at) : 0;
    return kept != NULL;
}

bool recording_add_frame(struct recording *recording, struct frame frame, uint32_t *number)
{
    frame.function = recording_text(recording, frame.function);
    frame.source = recording_text(recording, frame.source);
    frame.file = recording_text(recording, frame.file);
    return frame.function && frame.source && frame.file &&
           recording_keep_frame(recording, frame, number);
}

struct crash *recording_add_crash(struct recording *recording, const char *command, uint32_t signal)
{
    command = recording_text(recording, command);
    struct crash *crash = command ? vec_push(&recording->crashes) : NULL;
    if (crash)
        *crash = (struct crash){.command = command, .signal = signal};
    return crash;
}

void recording_free(struct recording *recording)
{
    vec_each (crash, &recording->crashes)
        vec_free(&crash->frames);
    vec_free(&recording->crashes);
    vec_free(&recording->binaries);
    vec_free(&recording->frames);
    calltree_free(&recording->stacks);
    strv_free(&recording->texts);
    map_free(&recording->text_numbers);
    map_free(&recording->binary_numbers);
    map_free(&recording->frame_numbers);
    *recording = (struct recording){0};
}
