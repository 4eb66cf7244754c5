/*
 * A GCC plugin that records where the compiler's time and memory go, under Clang's event names.
 *
 * It only looks: it creates no tree, asks for no name to be mangled or pretty-printed and keeps no
 * tree alive, since any of these could change the code that comes out. It needs no C++ library.
 */
#include "gcc-plugin.h"

#include "cpplib.h"
#include "function.h"
#include "opts.h"
#include "plugin-version.h"
#include "timevar.h"
#include "toplev.h"
#include "tree-pass.h"
#include "tree.h"

#include "protocol.h"

int plugin_is_GPL_compatible;

/* Only some front ends have these, and lto1 has none. */
extern cpp_reader *parse_in __attribute__((weak));
extern cpp_callbacks *cpp_get_callbacks(cpp_reader *) __attribute__((weak));
extern int at_eof __attribute__((weak));
extern struct tinst_level *current_instantiation() __attribute__((weak));

namespace
{

struct moment {
    uint64_t ns, allocated;
};

struct span {
    const char *name, *detail;
    moment start, end;
    unsigned function_uid; /* or 0; the linkage name may only be known later */
};

/* A function body that is being parsed. Until its declaration is final, only its name is known. */
struct body {
    moment start;
    unsigned uid;
    const void *name;
};

/* Entering a header, or leaving one if `header` is null. */
struct file_change {
    location_t where;
    const char *header;
};

const char *parts_dir;
uint64_t granularity_ns, epoch_us;
span whole, phase, optimizing, pass;
vec<span> finished, open_headers;
vec<body> open_bodies;
vec<const char *> linkage_names; /* by DECL_UID */
bool unit_started, in_back_end, in_plugin;

/* Spans */

moment now()
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return {uint64_t(time.tv_sec) * 1000000000 + uint64_t(time.tv_nsec), timevar_ggc_mem_total};
}

span begin(const char *name, const char *detail, moment start)
{
    return {name, detail, start, start, 0};
}

bool is_worth_keeping(const span &open, moment end)
{
    return open.name && end.ns - open.start.ns >= granularity_ns;
}

void keep(span open, moment end)
{
    open.end = end;
    finished.safe_push(open);
}

void finish(span &open, moment end)
{
    if (is_worth_keeping(open, end))
        keep(open, end);
    open = span();
}

/* Names */

char *qualified_name(tree node)
{
    tree name = DECL_P(node) ? DECL_NAME(node) : TYPE_IDENTIFIER(node);
    tree scope = DECL_P(node) ? DECL_CONTEXT(node) : TYPE_CONTEXT(node);
    const char *own = name ? IDENTIFIER_POINTER(name) : "{anonymous}";
    if (!scope || !(DECL_P(scope) || TYPE_P(scope)) || TREE_CODE(scope) == TRANSLATION_UNIT_DECL)
        return xstrdup(own);
    char *outer = qualified_name(scope);
    if (strncmp(own, "__ct", 4) == 0)
        own = "{constructor}";
    else if (strncmp(own, "__dt", 4) == 0)
        own = "{destructor}";
    char *full = strcmp(outer, "::") == 0 ? xstrdup(own) : concat(outer, "::", own, NULL);
    free(outer);
    return full;
}

void remember_linkage_name(tree decl)
{
    const unsigned uid = DECL_UID(decl);
    if (uid >= linkage_names.length())
        linkage_names.safe_grow_cleared(2 * uid + 1);
    if (linkage_names[uid])
        return;
    if (!DECL_ASSEMBLER_NAME_SET_P(decl)) {
        linkage_names[uid] = qualified_name(decl);
        return;
    }
    const char *name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl));
    linkage_names[uid] = xstrdup(name + (*name == '*')); /* a star marks an asm label */
}

/*
 * Headers. The C front end parses as it reads. The C++ one reads the whole unit first, so its
 * changes of file are noted, and replayed as the parser gets to them.
 */

void (*next_file_change)(cpp_reader *, const line_map_ordinary *);
vec<file_change> changes;
unsigned changes_replayed;
moment last_progress;
bool reading_ahead;

void cross(const file_change &change, const char *span_name, moment time)
{
    if (change.header)
        open_headers.safe_push(begin(span_name, change.header, time));
    else if (!open_headers.is_empty())
        finish(open_headers.pop(), time);
}

void leave_headers(moment time)
{
    while (!open_headers.is_empty())
        finish(open_headers.pop(), time);
}

void on_file_change(cpp_reader *reader, const line_map_ordinary *map)
{
    static unsigned depth;
    if (next_file_change)
        next_file_change(reader, map);
    const bool enters = map && map->reason == LC_ENTER && !MAIN_FILE_P(map);
    if (!enters && !(map && map->reason == LC_LEAVE && depth))
        return;
    in_plugin = true;
    depth = enters ? depth + 1 : depth - 1;
    const file_change change = {map->start_location, enters ? xstrdup(map->to_file) : nullptr};
    last_progress = now();
    cross(change, reading_ahead ? "Preprocess" : "Source", last_progress);
    if (reading_ahead)
        changes.safe_push(change);
    in_plugin = false;
}

/* The time since the last declaration belongs to the file that the parser is in now. */
void follow_parser()
{
    if (!reading_ahead || !open_bodies.is_empty())
        return;
    if (at_eof) {
        leave_headers(last_progress);
        reading_ahead = false;
        return;
    }
    const location_t here = get_pure_location(
        linemap_resolve_location(line_table, input_location, LRK_MACRO_EXPANSION_POINT, nullptr));
    for (; changes_replayed < changes.length() && changes[changes_replayed].where <= here;
         changes_replayed++)
        cross(changes[changes_replayed], "Source", last_progress);
}

/* The front end */

void on_start_unit(void *)
{
    const moment time = now();
    unit_started = true;
    if (!&parse_in || !parse_in || !cpp_get_callbacks)
        return;
    phase = begin("Frontend", nullptr, last_progress = time);
    reading_ahead = &at_eof != nullptr;
    cpp_callbacks *callbacks = cpp_get_callbacks(parse_in);
    next_file_change = callbacks->file_change;
    callbacks->file_change = on_file_change;
}

bool is_instantiating()
{
    return current_instantiation && current_instantiation();
}

/*
 * GCC announces the end of every body, but not the start of an instantiation, a lambda or a member
 * defined in its class. Those are taken to start at the last event before they come into view.
 * Gives the body's place in open_bodies.
 */
unsigned notice_body(tree decl)
{
    for (unsigned i = open_bodies.length(); i-- > 0;) {
        body &open = open_bodies[i];
        if (!open.uid && open.name == DECL_NAME(decl) && !is_instantiating())
            open.uid = DECL_UID(decl);
        if (open.uid == DECL_UID(decl))
            return i;
    }
    open_bodies.safe_push({last_progress, DECL_UID(decl), nullptr});
    return open_bodies.length() - 1;
}

tree as_function(void *data)
{
    tree decl = static_cast<tree>(data);
    return decl && TREE_CODE(decl) == FUNCTION_DECL ? decl : NULL_TREE;
}

void on_declaration(void *)
{
    follow_parser();
    if (cfun && cfun->decl == current_function_decl && !in_back_end)
        notice_body(current_function_decl);
    last_progress = now();
}

void on_start_body(void *data)
{
    follow_parser();
    last_progress = now();
    if (tree decl = as_function(data))
        open_bodies.safe_push({last_progress, 0, DECL_NAME(decl)});
}

void on_finish_body(void *data)
{
    tree decl = as_function(data);
    if (!decl || in_back_end)
        return;
    follow_parser();
    const unsigned place = notice_body(decl);
    span done = begin(is_instantiating() ? "InstantiateFunction" : "ParseFunction", nullptr,
                      open_bodies[place].start);
    open_bodies.truncate(place);
    last_progress = now();
    if (is_worth_keeping(done, last_progress)) {
        done.detail = qualified_name(decl);
        done.function_uid = DECL_UID(decl);
        keep(done, last_progress);
    }
}

/* The back end. GCC says when a pass starts, so each lasts until the next event. */

void finish_function(moment time)
{
    finish(pass, time);
    finish(optimizing, time);
}

void enter_back_end(moment time)
{
    leave_headers(reading_ahead ? last_progress : time);
    reading_ahead = false;
    finish(phase, time);
    phase = begin("Backend", nullptr, time);
    in_back_end = true;
}

void on_pass(void *data)
{
    const char *name = static_cast<opt_pass *>(data)->name;
    const moment time = now();
    if (!in_back_end)
        enter_back_end(time);
    const unsigned uid = current_function_decl ? DECL_UID(current_function_decl) : 0;
    /* These end a pipeline, and would be charged with the unannounced work that follows. */
    const bool is_last =
        name && (strcmp(name, "*build_cgraph_edges") == 0 || strcmp(name, "simdclone") == 0);
    finish(pass, time);
    if (is_last || uid != optimizing.function_uid)
        finish(optimizing, time);
    if (is_last)
        return;
    if (uid && !optimizing.name) {
        remember_linkage_name(current_function_decl);
        optimizing = begin("OptFunction", nullptr, time);
        optimizing.function_uid = uid;
    }
    pass = begin("RunPass", name ? name + (*name == '*') : nullptr, time);
}

void on_passes_end(void *)
{
    finish_function(now());
}

/* The output */

void write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || static_cast<unsigned char>(*text) < ' ')
            fprintf(out, "\\u%04x", *text);
        else
            fputc(*text, out);
    }
    fputc('"', out);
}

void write_span(FILE *out, const span &done)
{
    const unsigned uid = done.function_uid;
    const bool named = uid && uid < linkage_names.length() && linkage_names[uid];
    const char *detail = named ? linkage_names[uid] : done.detail;
    const uint64_t start = (done.start.ns - whole.start.ns) / 1000;
    const uint64_t end = (done.end.ns - whole.start.ns) / 1000;
    fprintf(out, "{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRIu64 ",\"dur\":%" PRIu64,
            getpid(), getpid(), start, end - start);
    fputs(",\"name\":", out);
    write_string(out, done.name);
    fprintf(out, ",\"args\":{\"alloc\":%" PRIu64, done.end.allocated - done.start.allocated);
    if (detail) {
        fputs(",\"detail\":", out);
        write_string(out, detail);
    }
    fputs("}}", out);
}

FILE *create_part(const char *name)
{
    char *path = concat(parts_dir, "/", name, NULL);
    FILE *file = fopen(path, "w");
    free(path);
    return file;
}

void on_finish(void *)
{
    if (!unit_started) /* only the preprocessor ran */
        return;
    const moment time = now();
    leave_headers(reading_ahead ? last_progress : time);
    finish_function(time);
    finish(phase, time);
    whole.end = time;

    char name[64];
    snprintf(name, sizeof name, "%" PRIu64 "-%d.json", epoch_us, getpid());
    FILE *out = create_part(name);
    if (!out)
        return;
    fputs("{\"traceEvents\":[", out);
    for (unsigned i = 0; i < finished.length(); i++) {
        write_span(out, finished[i]);
        fputs(",\n", out);
    }
    write_span(out, whole);
    fprintf(out, "],\"beginningOfTime\":%" PRIu64 "}\n", epoch_us);
    fclose(out);
}

/* Setting up */

void own_up_to_crash()
{
    FILE *marker = in_plugin ? create_part(TRACE_PLUGIN_CRASHED) : nullptr;
    if (marker)
        fclose(marker);
}

template <void (*handler)(void *)> void guarded(void *data, void *)
{
    in_plugin = true;
    handler(data);
    in_plugin = false;
}

/*
 * GCC copies its options into the debug information and into LTO objects. Taking out those that
 * loaded this plugin makes the output the same as without it.
 */
void hide_options(const char *plugin_path)
{
    bool other_plugins = false;
    for (unsigned i = 0; i < save_decoded_options_count; i++) {
        const cl_decoded_option &option = save_decoded_options[i];
        other_plugins |= option.opt_index == OPT_fplugin_ && strcmp(option.arg, plugin_path) != 0;
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < save_decoded_options_count; i++) {
        const cl_decoded_option option = save_decoded_options[i];
        const bool ours = option.opt_index == OPT_fplugin_
                              ? strcmp(option.arg, plugin_path) == 0
                              : option.opt_index == OPT_iplugindir_ && !other_plugins;
        if (!ours)
            save_decoded_options[kept++] = option;
    }
    save_decoded_options_count = kept;
}

} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    /* The full version check fails on a compiler that was moved after it was built. */
    if (strcmp(version->basever, gcc_version.basever) != 0)
        return 0;
    hide_options(plugin->full_name);
    const char *granularity = getenv(TRACE_GRANULARITY_VARIABLE);
    parts_dir = getenv(TRACE_PARTS_VARIABLE);
    if (!parts_dir)
        return 0;
    granularity_ns = granularity ? 1000 * strtoull(granularity, nullptr, 10) : 0;

    timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    epoch_us = uint64_t(time.tv_sec) * 1000000 + uint64_t(time.tv_nsec) / 1000;
    whole = begin("ExecuteCompiler", nullptr, now());
    atexit(own_up_to_crash);

    const struct {
        plugin_event event;
        plugin_callback_func callback;
    } handlers[] = {
        {PLUGIN_START_UNIT, guarded<on_start_unit>},
        {PLUGIN_FINISH_DECL, guarded<on_declaration>},
        {PLUGIN_FINISH_TYPE, guarded<on_declaration>},
        {PLUGIN_START_PARSE_FUNCTION, guarded<on_start_body>},
        {PLUGIN_FINISH_PARSE_FUNCTION, guarded<on_finish_body>},
        {PLUGIN_PASS_EXECUTION, guarded<on_pass>},
        {PLUGIN_ALL_PASSES_END, guarded<on_passes_end>},
        {PLUGIN_ALL_IPA_PASSES_END, guarded<on_passes_end>},
        {PLUGIN_FINISH, guarded<on_finish>},
    };
    for (const auto &handler : handlers)
        register_callback(plugin->base_name, handler.event, handler.callback, nullptr);
    return 0;
}
