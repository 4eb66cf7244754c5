#include "trace/trace.h"

#include <string.h>

#include "base/hash.h"

void trace_clear(struct trace *trace)
{
    trace->epoch_us = 0;
    trace->spans.len = trace->args.len = trace->threads.len = trace->text_starts.len = 0;
    keys_clear(&trace->thread_keys);
    keys_clear(&trace->text_keys);
    buf_clear(&trace->texts);
    trace->is_merged = trace->failed = false;
}

void trace_free(struct trace *trace)
{
    vec_free(&trace->spans);
    vec_free(&trace->args);
    vec_free(&trace->threads);
    vec_free(&trace->text_starts);
    keys_free(&trace->thread_keys);
    keys_free(&trace->text_keys);
    buf_free(&trace->texts);
    *trace = (struct trace){0};
}

bool trace_check(const struct trace *trace, prof_error *err)
{
    if (trace->failed && trace->spans.len >= TRACE_MAX_SPANS)
        return fail_invalid(err, "more than the limit of %d spans", TRACE_MAX_SPANS);
    return !trace->failed || fail_memory(err);
}

trace_str trace_intern_len(struct trace *trace, const char *text, size_t len)
{
    if (!len)
        return 0;
    const uint64_t hash = hash_bytes(text, len);
    uint32_t number = keys_find(&trace->text_keys, hash);
    if (number != KEYS_NONE || trace->failed)
        return number + 1;
    const bool placed = vec_add_quickly(&trace->text_starts, trace->texts.len);
    buf_add(&trace->texts, text, len);
    buf_add_u8(&trace->texts, 0);
    if (placed && !trace->texts.failed)
        number = keys_add(&trace->text_keys, hash);
    trace->failed |= number == KEYS_NONE;
    return number + 1;
}

trace_str trace_intern(struct trace *trace, const char *text)
{
    return trace_intern_len(trace, text, strlen(text));
}

trace_str trace_find(const struct trace *trace, const char *text)
{
    return keys_find(&trace->text_keys, hash_str(text)) + 1;
}

const char *trace_text(const struct trace *trace, trace_str text)
{
    return text ? trace->texts.data + trace->text_starts.at[text - 1] : "";
}

uint32_t trace_thread(struct trace *trace, int64_t pid, int64_t tid)
{
    const struct trace_thread thread = {pid, tid};
    const uint64_t key = hash_bytes(&thread, sizeof thread);
    uint32_t index = keys_find(&trace->thread_keys, key);
    if (index == KEYS_NONE && !trace->failed && vec_add(&trace->threads, thread))
        index = keys_add(&trace->thread_keys, key);
    trace->failed |= index == KEYS_NONE;
    return index;
}

struct trace_span *trace_add(struct trace *trace, uint32_t thread, trace_str name, int64_t start,
                             int64_t duration)
{
    struct trace_span *span = NULL;
    if (!trace->failed && trace->spans.len < TRACE_MAX_SPANS)
        span = trace->spans.len < trace->spans.cap ? &trace->spans.at[trace->spans.len++]
                                                   : vec_push(&trace->spans);
    if (span)
        *span = (struct trace_span){.start = start,
                                    .duration = duration,
                                    .end = start + duration,
                                    .name = name,
                                    .thread = thread,
                                    .parent = TRACE_NO_SPAN};
    trace->failed = !span;
    return span;
}

const struct trace_arg *trace_arg(const struct trace *trace, const struct trace_span *span,
                                  trace_str key)
{
    for (uint32_t i = 0; key && i < span->arg_count; i++)
        if (trace->args.at[span->first_arg + i].key == key)
            return &trace->args.at[span->first_arg + i];
    return NULL;
}

static void push_arg(struct trace *trace, struct trace_arg arg)
{
    trace->failed |= trace->args.len >= UINT32_MAX || !vec_add(&trace->args, arg);
}

void trace_set_arg(struct trace *trace, struct trace_span *span, struct trace_arg arg)
{
    if (!span || !arg.key)
        return;
    const struct trace_arg *old = trace_arg(trace, span, arg.key);
    if (old) {
        trace->args.at[old - trace->args.at] = arg;
        return;
    }
    /* A span's attributes are adjacent, so they can only grow at the end of the list. */
    if (span->first_arg + span->arg_count != trace->args.len)
        for (uint32_t i = 0; i < span->arg_count; i++)
            push_arg(trace, trace->args.at[span->first_arg + i]);
    push_arg(trace, arg);
    if (!trace->failed)
        span->first_arg = (uint32_t)trace->args.len - ++span->arg_count;
}

void trace_set_text(struct trace *trace, struct trace_span *span, const char *key, const char *text)
{
    /* `text` may lie in the trace's own texts, which adding the key can move. */
    struct trace_arg arg = {.text = trace_intern(trace, text)};
    arg.key = trace_intern(trace, key);
    trace_set_arg(trace, span, arg);
}

void trace_set_number(struct trace *trace, struct trace_span *span, const char *key, double number)
{
    const struct trace_arg arg = {trace_intern(trace, key), .is_number = true, .number = number};
    trace_set_arg(trace, span, arg);
}

static trace_str import_text(struct trace *trace, const struct trace *from, trace_str text)
{
    return trace_intern(trace, trace_text(from, text));
}

struct trace_span *trace_outer_span(const struct trace *trace)
{
    struct trace_span *longest = trace->spans.at;
    vec_each (span, &trace->spans)
        if (span->duration >= longest->duration)
            longest = span;
    return longest;
}

void trace_import(struct trace *trace, const struct trace *from, int64_t shift, uint32_t thread)
{
    const struct trace_span *longest = trace_outer_span(from);
    vec_each (span, &from->spans) {
        const struct trace_thread *ids = &from->threads.at[span->thread];
        struct trace_span *copy = trace_add(
            trace,
            span->thread == longest->thread ? thread : trace_thread(trace, ids->pid, ids->tid),
            import_text(trace, from, span->name), span->start + shift, span->duration);
        if (!copy)
            return;
        copy->end = span->end + shift;
        copy->alloc = span->alloc;
        copy->detail = import_text(trace, from, span->detail);
        for (uint32_t i = 0; i < span->arg_count; i++) {
            struct trace_arg arg = from->args.at[span->first_arg + i];
            arg.key = import_text(trace, from, arg.key);
            arg.text = import_text(trace, from, arg.text);
            trace_set_arg(trace, copy, arg);
        }
    }
}
