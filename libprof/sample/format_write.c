#include <zlib.h>

#include "base/fs.h"
#include "sample/format.h"

static void put_text(struct buf *out, const struct recording *recording, const char *text)
{
    buf_add_varint(out, *map_get(&recording->text_numbers, hash_str(text)) - 1);
}

static void put_frames(struct buf *out, const struct recording *recording)
{
    buf_add_varint(out, recording->binaries.len);
    vec_each (binary, &recording->binaries) {
        put_text(out, recording, binary->path);
        put_text(out, recording, binary->identity);
        buf_add_varint(out, binary->state);
    }
    buf_add_varint(out, recording->frames.len);
    vec_each (frame, &recording->frames) {
        put_text(out, recording, frame->function);
        put_text(out, recording, frame->source);
        put_text(out, recording, frame->file);
        buf_add_varint(out, frame->line);
        buf_add_varint(out, frame->binary);
        buf_add_varint(out, frame->kind);
    }
}

static void put_stacks(struct buf *out, const struct recording *recording)
{
    buf_add_varint(out, recording->stacks.nodes.len);
    for (size_t i = 0; i < recording->stacks.nodes.len; i++) {
        const struct call_node *node = &recording->stacks.nodes.at[i];
        buf_add_varint(out, node->parent == CALLTREE_ROOT ? 0 : i - node->parent);
        buf_add_varint(out, node->item);
        buf_add_varint(out, node->count);
    }
    buf_add_varint(out, recording->crashes.len);
    vec_each (crash, &recording->crashes) {
        put_text(out, recording, crash->command);
        buf_add_varint(out, crash->signal);
        buf_add_varint(out, crash->frames.len);
        vec_each (frame, &crash->frames)
            buf_add_varint(out, *frame);
    }
}

static void put_body(struct buf *out, const struct recording *recording)
{
    buf_add_varint(out, recording->texts.len);
    for (size_t i = 0; i < recording->texts.len; i++)
        buf_add_cstr(out, recording->texts.at[i]);
    put_text(out, recording, recording->event);
    buf_add_varint(out, recording->lost);
    put_frames(out, recording);
    put_stacks(out, recording);
}

static void put_file(struct buf *out, uint32_t frequency, const struct buf *body)
{
    buf_add_str(out, RECORDING_MAGIC);
    buf_add_u32(out, RECORDING_VERSION);
    buf_add_u32(out, frequency);
    buf_add_u32(out, (uint32_t)body->len);
    uLongf len = compressBound(body->len);
    char *room = buf_reserve(out, len);
    if (!room || body->failed ||
        compress((Bytef *)room, &len, (const Bytef *)body->data, body->len) != Z_OK) {
        out->failed = true;
        return;
    }
    buf_advance(out, len);
    buf_add_u32(out, (uint32_t)crc32_z(0, (const Bytef *)out->data, out->len));
}

bool recording_save(const struct recording *recording, const char *path, prof_error *err)
{
    struct buf body = {0}, file = {0};
    put_body(&body, recording);
    const bool fits = body.len <= RECORDING_MAX_BYTES &&
                      recording->texts.len <= RECORDING_MAX_ITEMS &&
                      recording->frames.len <= RECORDING_MAX_ITEMS;
    bool ok = fits || fail(err, "%s: the recording is past the limits of its format", path);
    if (ok) {
        put_file(&file, recording->frequency, &body);
        ok = fs_write(path, &file, FS_DURABLE, err);
    }
    buf_free(&body);
    buf_free(&file);
    return ok;
}
