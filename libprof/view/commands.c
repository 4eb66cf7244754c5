#include "report/escape.h"
#include "view/show.h"

static void print_call(const struct logged_call *call, struct buf *line, FILE *out)
{
    buf_clear(line);
    escape_command(line, call->argv.at);
    escape_terminal(out, buf_str(line));
    buf_clear(line);
    buf_printf(line, "    # %s", outcome_name(call->outcome));
    if (call->added.len) {
        buf_add_str(line, " with ");
        escape_command(line, call->added.at);
    }
    if (*call->reason)
        buf_printf(line, ": %s", call->reason);
    if (call->effort == EFFORT_MAX)
        buf_add_str(line, call->binary ? "; linked with LTO" : "; also compiled for LTO");
    if (call->held_back)
        buf_printf(line, "; held back: %s", call->held_back);
    fputc('\n', out);
    escape_terminal(out, buf_str(line));
    fputc('\n', out);
}

bool show_commands_text(const struct build_log *log, FILE *out, prof_error *err)
{
    struct buf line = {0};
    const char *dir = "";
    vec_each (call, &log->calls) {
        if (call->outcome == OUTCOME_PROBE)
            continue;
        if (!str_eq(dir, call->dir)) {
            dir = call->dir;
            buf_clear(&line);
            escape_command(&line, (char *[]){"cd", call->dir, NULL});
            escape_terminal(out, buf_str(&line));
            fputc('\n', out);
        }
        print_call(call, &line, out);
    }
    const bool ok = !line.failed || fail_memory(err);
    buf_free(&line);
    return ok;
}

void show_commands_json(const struct build_log *log, struct json *json)
{
    json_array(json, "commands");
    vec_each (call, &log->calls) {
        if (call->outcome == OUTCOME_PROBE)
            continue;
        json_object(json, NULL);
        json_str(json, "directory", call->dir);
        json_strs(json, "arguments", call->argv.at);
        if (call->expanded.len)
            json_strs(json, "expanded", call->expanded.at);
        json_strs(json, "added", call->added.at);
        json_str(json, "outcome", outcome_name(call->outcome));
        json_str(json, "reason", *call->reason ? call->reason : NULL);
        json_str(json, "effort", effort_name(call->effort));
        json_str(json, "held_back", call->held_back);
        json_end_object(json);
    }
    json_end_array(json);
}
