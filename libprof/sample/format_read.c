#include <string.h>
#include <zlib.h>

#include "base/fs.h"
#include "sample/format.h"

struct read_node {
    uint32_t node, depth;
};

/* A file's own numbers, and what each stands for in the sum. */
struct body_reader {
    struct cursor in;
    struct recording *sum;
    uint32_t frequency; /* the file's own */
    VEC(const char *) texts;
    VEC(uint32_t) binaries, frames;
    VEC(struct read_node) nodes;
    const char *problem;
};

static bool refuse(struct body_reader *reader, const char *problem)
{
    if (!reader->problem)
        reader->problem = problem;
    reader->in.failed = true;
    return false;
}

static uint64_t number_below(struct body_reader *reader, uint64_t limit, const char *problem)
{
    const uint64_t number = cursor_varint(&reader->in);
    if (reader->in.failed)
        return refuse(reader, "it ends too early");
    return number < limit ? number : refuse(reader, problem);
}

static size_t count_up_to(struct body_reader *reader, size_t limit)
{
    return (size_t)number_below(reader, limit + 1, "a list is longer than the limit");
}

static const char *take_text(struct body_reader *reader)
{
    const uint64_t number = number_below(reader, reader->texts.len, "it refers to a missing text");
    return reader->problem ? "" : reader->texts.at[number];
}

static uint32_t take_frame(struct body_reader *reader)
{
    const uint64_t number =
        number_below(reader, reader->frames.len, "it refers to a missing frame");
    return reader->problem ? 0 : reader->frames.at[number];
}

/* Each of these fails on a problem, and without one when memory is short. */
static bool read_texts(struct body_reader *reader)
{
    for (size_t left = count_up_to(reader, RECORDING_MAX_ITEMS); left; left--) {
        const char *text = cursor_cstr(&reader->in);
        if (reader->in.failed || strlen(text) > RECORDING_MAX_TEXT)
            return refuse(reader, "a text has no end, or is longer than the limit");
        text = recording_text(reader->sum, text);
        if (!text || !vec_add(&reader->texts, text))
            return false;
    }
    return !reader->problem;
}

static uint64_t scaled(const struct body_reader *reader, uint64_t count)
{
    return (count * reader->sum->frequency + reader->frequency / 2) / reader->frequency;
}

static bool read_totals(struct body_reader *reader)
{
    struct recording *sum = reader->sum;
    const char *event = take_text(reader);
    sum->event = !sum->event || sum->event == event ? event : "mixed";
    const uint64_t lost = number_below(reader, RECORDING_MAX_SAMPLES, "it has too many samples");
    sum->lost += scaled(reader, lost);
    return sum->lost < RECORDING_MAX_SAMPLES ? !reader->problem
                                             : refuse(reader, "it has too many samples");
}

static bool read_binaries(struct body_reader *reader)
{
    for (size_t left = count_up_to(reader, RECORDING_MAX_ITEMS); left; left--) {
        struct sampled_binary binary;
        binary.path = take_text(reader);
        binary.identity = take_text(reader);
        binary.state = (enum binary_state)number_below(reader, BINARY_STATES, "a state is unknown");
        uint32_t *number = reader->problem ? NULL : vec_push(&reader->binaries);
        if (!number || !recording_keep_binary(reader->sum, binary, number))
            return false;
    }
    return !reader->problem;
}

static bool read_frames(struct body_reader *reader)
{
    for (size_t left = count_up_to(reader, RECORDING_MAX_ITEMS); left; left--) {
        struct frame frame;
        frame.function = take_text(reader);
        frame.source = take_text(reader);
        frame.file = take_text(reader);
        frame.line = (uint32_t)number_below(reader, UINT32_MAX, "a line number is too large");
        const uint64_t binary =
            number_below(reader, reader->binaries.len, "it refers to a missing binary");
        frame.kind =
            (enum frame_kind)number_below(reader, FRAME_KINDS, "a frame's kind is unknown");
        if (reader->problem)
            return false;
        frame.binary = reader->binaries.at[binary];
        uint32_t *number = vec_push(&reader->frames);
        if (!number || !recording_keep_frame(reader->sum, frame, number))
            return false;
    }
    return !reader->problem;
}

static bool read_node(struct body_reader *reader, uint32_t *node)
{
    const size_t here = reader->nodes.len;
    const uint64_t back = number_below(reader, here + 1, "it refers to a missing caller");
    const uint32_t frame = take_frame(reader);
    struct read_node entry =
        back ? reader->nodes.at[here - back] : (struct read_node){.node = CALLTREE_ROOT};
    if (++entry.depth > RECORDING_MAX_DEPTH)
        return refuse(reader, "a stack is deeper than the limit");
    if (reader->problem || !calltree_descend(&reader->sum->stacks, &entry.node, frame))
        return false;
    *node = entry.node;
    return vec_add(&reader->nodes, entry);
}

static bool read_stacks(struct body_reader *reader)
{
    struct recording *sum = reader->sum;
    const uint64_t before = sum->samples;
    uint64_t seen = 0;
    for (size_t left = count_up_to(reader, RECORDING_MAX_NODES); left; left--) {
        uint32_t node;
        if (!read_node(reader, &node))
            return false;
        seen += number_below(reader, RECORDING_MAX_SAMPLES, "it has too many samples");
        /* Scaling the running total keeps rounding errors from adding up. */
        const uint64_t after = before + scaled(reader, seen);
        if (seen >= RECORDING_MAX_SAMPLES || after >= RECORDING_MAX_SAMPLES)
            return refuse(reader, "it has too many samples");
        sum->stacks.nodes.at[node].count += after - sum->samples;
        sum->samples = after;
    }
    return !reader->problem;
}

static bool read_crashes(struct body_reader *reader)
{
    for (size_t left = count_up_to(reader, RECORDING_MAX_CRASHES); left; left--) {
        const char *command = take_text(reader);
        const uint32_t signal = (uint32_t)number_below(reader, 128, "a signal is unknown");
        struct crash *crash =
            reader->problem ? NULL : recording_add_crash(reader->sum, command, signal);
        if (!crash)
            return false;
        for (size_t depth = count_up_to(reader, RECORDING_MAX_DEPTH); depth; depth--) {
            const uint32_t frame = take_frame(reader);
            if (reader->problem || !vec_add(&crash->frames, frame))
                return false;
        }
    }
    return !reader->problem;
}

bool recording_decode_body(struct cursor body, uint32_t frequency, struct recording *sum,
                           prof_error *err)
{
    struct body_reader reader = {.in = body, .sum = sum, .frequency = frequency};
    if (!sum->frequency)
        sum->frequency = frequency;
    static bool (*const parts[])(struct body_reader *) = {read_texts,  read_totals, read_binaries,
                                                          read_frames, read_stacks, read_crashes};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++)
        ok = parts[i](&reader);
    if (ok && cursor_left(&reader.in))
        refuse(&reader, "data follows its end");
    vec_free(&reader.texts);
    vec_free(&reader.binaries);
    vec_free(&reader.frames);
    vec_free(&reader.nodes);
    if (reader.problem)
        return fail_invalid(err, "invalid recording: %s", reader.problem);
    return ok || fail_memory(err);
}

struct envelope {
    uint32_t frequency, body_len;
    struct cursor packed;
};

static bool open_envelope(struct cursor file, struct envelope *out, prof_error *err)
{
    const uint8_t *magic = cursor_take(&file, strlen(RECORDING_MAGIC));
    if (!magic || memcmp(magic, RECORDING_MAGIC, strlen(RECORDING_MAGIC)) != 0)
        return fail_invalid(err, "not a recording made by 'profctl sample record'");
    const uint32_t version = cursor_u32(&file);
    if (!file.failed && version != RECORDING_VERSION)
        return fail_invalid(err, "a recording of version %u; this profctl reads version %d",
                            version, RECORDING_VERSION);
    out->frequency = cursor_u32(&file);
    out->body_len = cursor_u32(&file);
    out->packed = cursor_split(&file, cursor_left(&file) - sizeof(uint32_t));
    const uLong crc = crc32_z(0, magic, (size_t)(file.at - magic));
    if (cursor_u32(&file) != crc || file.failed)
        return fail_invalid(err, "damaged or cut short: the checksum is wrong");
    if (!out->frequency || out->frequency > RECORDING_MAX_FREQUENCY)
        return fail_invalid(err, "invalid recording: a frequency of %u Hz", out->frequency);
    return out->body_len <= RECORDING_MAX_BYTES ||
           fail_invalid(err, "inflates to more than the limit of %d bytes", RECORDING_MAX_BYTES);
}

bool recording_decode(struct cursor file, struct recording *sum, prof_error *err)
{
    struct envelope envelope;
    if (!open_envelope(file, &envelope, err))
        return false;
    uLongf len = envelope.body_len;
    Bytef *body = malloc(len + 1);
    if (!body)
        return fail_memory(err);
    const int status = uncompress(body, &len, envelope.packed.at, cursor_left(&envelope.packed));
    const bool ok =
        status == Z_OK && len == envelope.body_len
            ? recording_decode_body(cursor_over(body, len), envelope.frequency, sum, err)
            : fail_invalid(err, "invalid recording: its body does not inflate");
    free(body);
    return ok;
}

bool recording_load(char *const *paths, const struct warner *warner, struct recording *sum,
                    prof_error *err)
{
    VEC(struct buf) files = {0};
    struct envelope envelope;
    bool ok = true;
    for (char *const *path = paths; ok && *path; path++) {
        struct buf *file = vec_push(&files);
        ok = file ? fs_read(*path, RECORDING_MAX_BYTES, file, err) : fail_memory(err);
        if (ok && !open_envelope(cursor_over(file->data, file->len), &envelope, err))
            ok = fail_in(err, *path);
        if (ok && envelope.frequency > sum->frequency)
            sum->frequency = envelope.frequency;
    }
    vec_each (file, &files) {
        const char *path = paths[file - files.at];
        const struct cursor bytes = cursor_over(file->data, file->len);
        if (ok && open_envelope(bytes, &envelope, err) && envelope.frequency != sum->frequency)
            warn_to(warner, "%s: sampled at %u Hz, so its counts are scaled to %u Hz", path,
                    envelope.frequency, sum->frequency);
        if (ok && !recording_decode(bytes, sum, err))
            ok = fail_in(err, path);
        buf_free(file);
    }
    vec_free(&files);
    return ok;
}
