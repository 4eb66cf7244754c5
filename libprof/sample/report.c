/* Reports for people. The terminal and the page show the same sections. */
#include "sample/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/demangle.h"
#include "report/escape.h"
#include "report/page.h"

enum { PAGE_ROWS = 500 };

/* Call paths with less than this share of the samples are left out of the tree. */
static const double least_in_text = 0.01, least_in_page = 0.001;

struct sample_view {
    const struct summary *summary;
    const struct recording *recording;
    FILE *out;
    struct page *page; /* if there is no `out` */
    size_t limit;
    double least_share;
    struct path here; /* the current folder, or "" */
    struct buf scratch, text;
    bool failed;
};

struct path signal_name(uint32_t number)
{
    /* As on every processor that can be sampled; sigabbrev_np is in glibc alone. */
    static const char *const names[] = {
        NULL,   "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1",
        "SEGV", "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN",
        "TTOU", "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "IO",   "PWR",  "SYS"};
    return number && number < COUNT_OF(names) ? path_of("SIG%s", names[number])
                                              : path_of("signal %u", number);
}

void sample_warn_of_losses(const struct recording *recording, const struct warner *warner)
{
    if (recording->lost)
        warn_to(warner,
                "%" PRIu64 " of %" PRIu64 " samples were lost because the recorder fell behind; "
                "lower --frequency or --stack-size, or raise 'ulimit -l'",
                recording->lost, recording->lost + recording->samples);
}

static double share(const struct sample_view *view, uint64_t count)
{
    return view->recording->samples ? (double)count / (double)view->recording->samples : 0;
}

static void show_sentence(struct sample_view *view)
{
    if (view->out) {
        escape_terminal(view->out, buf_str(&view->text));
        fputc('\n', view->out);
    } else {
        page_text(view->page, "%s", buf_str(&view->text));
    }
    buf_clear(&view->text);
}

static void show_heading(struct sample_view *view, const char *heading)
{
    if (view->out)
        fprintf(view->out, "\n%s\n", heading);
    else
        page_heading(view->page, heading);
}

/* Frees the table. An empty one is not shown. */
static void show_table(struct sample_view *view, const char *heading, const char *id,
                       struct table *table)
{
    view->failed |= table->failed;
    if (table->depths.len && !table->failed) {
        if (heading)
            show_heading(view, heading);
        if (view->out)
            table_write(table, view->out);
        else
            page_table(view->page, id, table);
    }
    table_free(table);
}

static const char *name_of(struct sample_view *view, const struct frame *frame)
{
    return demangle(frame->function, &view->scratch);
}

/* Below the current folder, a path is shown relative to it. */
static const char *shortened(const struct sample_view *view, const char *path)
{
    const char *rest = *view->here.s && *path == '/' ? path_below(path, view->here.s) : NULL;
    return rest && *rest ? rest : path;
}

static struct path position_of(const struct sample_view *view, const struct frame *frame)
{
    if (frame->line)
        return path_of("%s:%u", shortened(view, frame->file), frame->line);
    return path_of("%s", frame->kind == FRAME_LABEL
                             ? ""
                             : shortened(view, frame_home(view->recording, frame)));
}

static void show_totals(struct sample_view *view)
{
    const struct recording *recording = view->recording;
    buf_printf(&view->text, "%" PRIu64 " samples of %s at %u Hz (%.2f s in user code)",
               recording->samples, recording->event, recording->frequency,
               (double)recording->samples / recording->frequency);
    if (recording->lost)
        buf_printf(&view->text, "; %" PRIu64 " more were lost", recording->lost);
    if (view->summary->truncated)
        buf_printf(&view->text, "; %.1f%% of the stacks are truncated",
                   100 * share(view, view->summary->truncated));
    show_sentence(view);
}

static void show_crash(struct sample_view *view, const struct crash *crash)
{
    static const struct table_column columns[] = {{"Frame", TABLE_COUNT, NULL},
                                                  {"Where", TABLE_TEXT, NULL},
                                                  {"Function", TABLE_TEXT, NULL},
                                                  {0}};
    show_heading(view, "Fatal signal");
    buf_printf(&view->text, "%s died of %s%s", crash->command, signal_name(crash->signal).s,
               crash->frames.len ? "" : "; its stack was not captured");
    show_sentence(view);
    struct table table = {.columns = columns};
    for (size_t i = 0; i < crash->frames.len; i++) {
        const struct frame *frame = &view->recording->frames.at[crash->frames.at[i]];
        table_row(&table, 0);
        table_number(&table, (double)i);
        table_text(&table, position_of(view, frame).s);
        table_text(&table, path_of("%s%s", name_of(view, frame),
                                   frame->kind == FRAME_INLINED ? " (inlined)" : "")
                               .s);
    }
    show_table(view, NULL, path_of("crash-%td", crash - view->recording->crashes.at).s, &table);
}

static void show_functions(struct sample_view *view)
{
    static const struct table_column columns[] = {
        {"Self", TABLE_SHARE, NULL},    {"Total", TABLE_SHARE, NULL},
        {"Samples", TABLE_COUNT, NULL}, {"Source", TABLE_TEXT, NULL},
        {"Function", TABLE_TEXT, NULL}, {0}};
    struct table table = {.columns = columns};
    for (size_t i = 0; i < view->summary->functions.len && i < view->limit; i++) {
        const struct hot_function *function = &view->summary->functions.at[i];
        table_row(&table, 0);
        table_number(&table, share(view, function->self));
        table_number(&table, share(view, function->total));
        table_number(&table, (double)function->self);
        table_text(&table, shortened(view, frame_home(view->recording, function->frame)));
        table_text(&table, name_of(view, function->frame));
    }
    show_table(view, "Hot functions", "functions", &table);
}

static void show_lines(struct sample_view *view)
{
    static const struct table_column columns[] = {{"Self", TABLE_SHARE, NULL},
                                                  {"Samples", TABLE_COUNT, NULL},
                                                  {"Line", TABLE_TEXT, NULL},
                                                  {"Function", TABLE_TEXT, NULL},
                                                  {0}};
    struct table table = {.columns = columns};
    for (size_t i = 0; i < view->summary->lines.len && i < view->limit; i++) {
        const struct hot_line *line = &view->summary->lines.at[i];
        table_row(&table, 0);
        table_number(&table, share(view, line->self));
        table_number(&table, (double)line->self);
        table_text(&table, position_of(view, line->frame).s);
        table_text(&table, name_of(view, line->frame));
    }
    show_table(view, "Hot lines", "lines", &table);
}

static void show_calls(struct sample_view *view)
{
    static const struct table_column columns[] = {{"Total", TABLE_SHARE, NULL},
                                                  {"Self", TABLE_SHARE, NULL},
                                                  {"Function", TABLE_TEXT, NULL},
                                                  {0}};
    struct table table = {.columns = columns};
    vec_each (call, &view->summary->calls) {
        if (share(view, call->total) < view->least_share)
            continue;
        table_row(&table, call->depth);
        table_number(&table, share(view, call->total));
        table_number(&table, call->self ? share(view, call->self) : NAN);
        table_text(&table, name_of(view, call->frame));
    }
    show_table(view, "Call tree", "tree", &table);
}

static const char *const notes[BINARY_STATES] = {
    [BINARY_WITH_LINES] = "",
    [BINARY_SYMBOLS_ONLY] = "no debug information, so no lines",
    [BINARY_STRIPPED] = "stripped: only exported functions have names",
    [BINARY_REPLACED] = "replaced or deleted during the recording, so no names",
    [BINARY_UNREADABLE] = "unreadable, so no names",
    [BINARY_NO_FILE] = "",
};

/* One that has been replaced is listed however cold it is. */
static void show_binaries(struct sample_view *view)
{
    static const struct table_column columns[] = {
        {"Self", TABLE_SHARE, NULL}, {"Binary", TABLE_TEXT, NULL}, {"Note", TABLE_TEXT, NULL}, {0}};
    struct table table = {.columns = columns};
    vec_each (hot, &view->summary->binaries) {
        if (table.depths.len >= view->limit && !hot->replaced_since &&
            hot->binary->state != BINARY_REPLACED)
            continue;
        const char *note = notes[hot->binary->state];
        const char *since =
            hot->replaced_since ? "replaced since; this report is of the old file" : "";
        table_row(&table, 0);
        table_number(&table, share(view, hot->self));
        table_text(&table, shortened(view, hot->binary->path));
        table_text(&table, path_of("%s%s%s", note, *note && *since ? "; " : "", since).s);
    }
    show_table(view, "Binaries", "binaries", &table);
}

static void add_package_row(const struct sample_view *view, struct table *table, unsigned depth,
                            uint64_t self, const char *name)
{
    table_row(table, depth);
    table_number(table, share(view, self));
    table_number(table, (double)self);
    table_text(table, name);
}

static void show_packages(struct sample_view *view, const struct hot_packages *packages)
{
    static const struct table_column columns[] = {{"Self", TABLE_SHARE, NULL},
                                                  {"Samples", TABLE_COUNT, NULL},
                                                  {"Package", TABLE_TEXT, NULL},
                                                  {0}};
    struct table table = {.columns = columns};
    for (size_t i = 0; i < packages->list.len && i < view->limit; i++) {
        const struct hot_package *package = &packages->list.at[i];
        add_package_row(view, &table, 0, package->self,
                        package->name ? package->name : "[no package]");
        for (size_t k = 0; k < package->binaries.len && k < view->limit; k++)
            add_package_row(view, &table, 1, package->binaries.at[k]->self,
                            package->binaries.at[k]->binary->path);
    }
    show_table(view, "Packages", "packages", &table);
}

static void show_flame(struct sample_view *view)
{
    struct flame flame = {0};
    uint32_t path[RECORDING_MAX_DEPTH];
    vec_each (call, &view->summary->calls) {
        const uint32_t parent = call->depth ? path[call->depth - 1] : FLAME_ROOT;
        path[call->depth] = flame_child(&flame, parent, name_of(view, call->frame));
        flame_add(&flame, path[call->depth], (double)call->self);
    }
    page_heading(view->page, "Flame graph");
    page_flame(view->page, "flame", &flame, TABLE_COUNT);
    flame_free(&flame);
}

static bool show_all(struct sample_view *view, const struct hot_packages *packages, prof_error *err)
{
    show_totals(view);
    vec_each (crash, &view->recording->crashes)
        show_crash(view, crash);
    if (packages)
        show_packages(view, packages);
    if (view->page)
        show_flame(view);
    if (view->page || !packages) {
        show_functions(view);
        show_lines(view);
        show_calls(view);
        show_binaries(view);
    }
    const bool ok = !view->failed && !view->text.failed;
    buf_free(&view->scratch);
    buf_free(&view->text);
    return ok || fail_memory(err);
}

bool sample_write_text(const struct summary *summary, const struct hot_packages *packages,
                       size_t limit, FILE *out, prof_error *err)
{
    struct sample_view view = {summary,
                               summary->recording,
                               out,
                               .limit = limit,
                               .least_share = limit == SIZE_MAX ? 0 : least_in_text,
                               .here = path_real(".")};
    return show_all(&view, packages, err);
}

bool sample_write_html(const struct summary *summary, const struct hot_packages *packages,
                       const char *title, const char *path, prof_error *err)
{
    struct sample_view view = {summary, summary->recording, .page = page_begin(title, err),
                               .limit = PAGE_ROWS, .least_share = least_in_page};
    if (!view.page)
        return false;
    const bool shown = show_all(&view, packages, err);
    return page_finish(view.page, path, err) && shown;
}
