/* Reports for programs. */
#include <inttypes.h>
#include <string.h>

#include "report/demangle.h"
#include "report/escape.h"
#include "report/json.h"
#include "sample/report.h"

static void text_or_null(struct json *json, const char *key, const char *text)
{
    json_str(json, key, text && *text ? text : NULL);
}

static void write_functions(struct json *json, const struct summary *summary)
{
    json_each (function, json, "functions", &summary->functions) {
        json_str(json, "name", function->frame->function);
        json_u64(json, "self", function->self);
        json_u64(json, "total", function->total);
        json_u64(json, "self_with_inlined", function->self_with_inlined);
        text_or_null(json, "source", function->frame->source);
        json_str(json, "binary", summary->recording->binaries.at[function->frame->binary].path);
    }
}

static void write_lines(struct json *json, const struct summary *summary)
{
    json_each (line, json, "lines", &summary->lines) {
        json_str(json, "file", line->frame->file);
        json_u64(json, "line", line->frame->line);
        json_u64(json, "self", line->self);
        json_str(json, "function", line->frame->function);
    }
}

/* Flat, because stacks nest deeper than JSON parsers go. */
static void write_calls(struct json *json, const struct summary *summary)
{
    json_each (call, json, "tree", &summary->calls) {
        json_u64(json, "depth", call->depth);
        json_str(json, "name", call->frame->function);
        json_u64(json, "self", call->self);
        json_u64(json, "total", call->total);
    }
}

static void write_binaries(struct json *json, const struct summary *summary)
{
    static const char *const states[BINARY_STATES] = {"lines",    "symbols",    "stripped",
                                                      "replaced", "unreadable", "no-file"};
    json_each (hot, json, "binaries", &summary->binaries) {
        json_str(json, "path", hot->binary->path);
        json_u64(json, "self", hot->self);
        json_str(json, "state", states[hot->binary->state]);
        if (hot->replaced_since)
            json_str(json, "since", "replaced");
    }
}

static void write_crash_frame(struct json *json, const struct recording *recording,
                              const struct frame *frame)
{
    json_str(json, "name", frame->function);
    text_or_null(json, "file", frame->file);
    json_u64(json, "line", frame->line);
    json_bool(json, "inlined", frame->kind == FRAME_INLINED);
    json_str(json, "binary", recording->binaries.at[frame->binary].path);
}

static void write_crashes(struct json *json, const struct recording *recording)
{
    json_each (crash, json, "crashes", &recording->crashes) {
        json_str(json, "command", crash->command);
        json_str(json, "signal", signal_name(crash->signal).s);
        json_each (number, json, "frames", &crash->frames)
            write_crash_frame(json, recording, &recording->frames.at[*number]);
    }
}

static void write_packages(struct json *json, const struct hot_packages *packages)
{
    json_each (package, json, "packages", &packages->list) {
        json_str(json, "name", package->name);
        json_str(json, "manager", package->manager);
        json_u64(json, "self", package->self);
        json_array(json, "binaries");
        vec_each (hot, &package->binaries)
            json_str(json, NULL, (*hot)->binary->path);
        json_end_array(json);
    }
}

void sample_write_json(const struct summary *summary, const struct hot_packages *packages,
                       FILE *out)
{
    const struct recording *recording = summary->recording;
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_u64(&json, "samples", recording->samples);
    json_u64(&json, "lost", recording->lost);
    json_u64(&json, "truncated", summary->truncated);
    json_str(&json, "event", recording->event);
    json_u64(&json, "frequency", recording->frequency);
    write_functions(&json, summary);
    write_lines(&json, summary);
    write_calls(&json, summary);
    write_binaries(&json, summary);
    write_crashes(&json, recording);
    if (packages)
        write_packages(&json, packages);
    json_end_object(&json);
}

bool sample_write_folded(const struct summary *summary, FILE *out, prof_error *err)
{
    size_t ends[RECORDING_MAX_DEPTH]; /* where the path down to each depth ends */
    struct buf path = {0}, scratch = {0};
    vec_each (call, &summary->calls) {
        path.len = call->depth ? ends[call->depth - 1] : 0;
        buf_add_str(&path, call->depth ? ";" : "");
        const size_t start = path.len;
        buf_add_str(&path,
                    *call->frame->function ? demangle(call->frame->function, &scratch) : "?");
        if (path.failed)
            break;
        for (char *at = path.data + start; (at = strchr(at, ';'));)
            *at = ':';
        ends[call->depth] = path.len;
        if (call->self) {
            escape_terminal(out, path.data);
            fprintf(out, " %" PRIu64 "\n", call->self);
        }
    }
    const bool ok = !path.failed || fail_memory(err);
    buf_free(&path);
    buf_free(&scratch);
    return ok;
}
