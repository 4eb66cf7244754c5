#include "toolchain/gcc/notes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/fs.h"
#include "profile/bulk.h"
#include "profile/graph.h"
#include "toolchain/cc/cc.h"
#include "toolchain/gcc/gcov_format.h"
#include "toolchain/gcc/ident.h"

enum { ARC_ON_TREE = 1, ARC_FAKE = 2 };

struct gcno_reader {
    uint32_t version;
    const char *main_file, *aux_name;
    struct source *into;
    /* The function being read. */
    const char *name, *file;
    uint32_t ident, position, checksum;
    struct graph graph;
};

static const char *read_string(const struct gcno_reader *reader, struct cursor *in)
{
    struct cursor text = cursor_split(in, cursor_u32(in) * gcov_length_unit(reader->version));
    return cursor_left(&text) ? cursor_cstr(&text) : "";
}

static bool describe(const struct gcno_reader *reader, struct function *function)
{
    function->ident = reader->ident;
    function->position = reader->position;
    if (reader->ident != gcc_public_ident(reader->name)) {
        if (reader->aux_name)
            function->ident = gcc_static_ident(reader->file, reader->name, reader->aux_name);
        return function_describe(function, path_base(reader->file), 0);
    }
    /* The notes do not say what is inline, but these two kinds include all that is. */
    const bool shared = str_starts(reader->name, "_Z") || !str_eq(reader->file, reader->main_file);
    return function_describe(function, NULL, shared ? FUNCTION_SHARED : 0);
}

static bool end_function(struct gcno_reader *reader)
{
    if (!reader->name || !*reader->name)
        return true;
    struct buf graph = {0};
    graph_encode(&reader->graph, &graph);
    struct shape_key key = {reader->checksum, graph_digest(buf_str(&graph), graph.len), {0}};
    vec_each (edge, &reader->graph.edges)
        key.sizes[COUNTER_EDGE] += edge->flags & EDGE_COUNTED;
    struct function *function = function_put(reader->into, hash_str(reader->name), reader->name);
    struct shape *shape = function ? shape_put(function, &key) : NULL;
    const bool ok = shape && !graph.failed && shape_set_graph(shape, graph.data, graph.len) &&
                    describe(reader, function);
    buf_free(&graph);
    return ok;
}

static void begin_function(struct gcno_reader *reader, struct cursor *in)
{
    reader->ident = cursor_u32(in);
    reader->position = cursor_u32(in);
    reader->checksum = cursor_u32(in);
    reader->name = read_string(reader, in);
    cursor_u32(in); /* whether the compiler made it up */
    reader->file = read_string(reader, in);
    reader->graph.edges.len = 0;
}

static bool read_arcs(struct gcno_reader *reader, struct cursor *in)
{
    const uint32_t from = cursor_u32(in);
    while (cursor_left(in)) {
        const uint32_t to = cursor_u32(in), flags = cursor_u32(in);
        const struct edge edge = {from, to,
                                  (flags & ARC_ON_TREE ? 0U : EDGE_COUNTED) |
                                      (flags & ARC_FAKE ? EDGE_FAKE : 0U)};
        if (!vec_add(&reader->graph.edges, edge))
            return false;
    }
    return true;
}

/* Gives the folder of the compile, or NULL. */
static const char *read_header(struct gcno_reader *reader, struct cursor *in, prof_error *err)
{
    reader->version = gcov_read_header(in, GCOV_NOTES_MAGIC);
    if (!reader->version) {
        fail_invalid(err, "not a .gcno file");
        return NULL;
    }
    const char *dir = read_string(reader, in);
    cursor_u32(in);
    return dir;
}

static bool fail_damaged(prof_error *err)
{
    return fail_invalid(err, "the .gcno file is truncated or damaged");
}

/* Build systems name an output after its source in several ways: a.o, a.c.o, prog-a.o. */
static unsigned likeness(const char *file, const char *stem)
{
    const bool compiled = str_matches(path_suffix(file), ".c .cc .cp .cpp .cxx .c++ .C .m .mm");
    return 1 + 2U * compiled +
           (str_ends(stem, path_base(file)) ||
            str_ends(stem, path_without_suffix(path_base(file)).s));
}

bool gcc_notes_locate(const void *data, size_t len, const char *stem, const char **dir,
                      const char **main_file, prof_error *err)
{
    struct cursor in = cursor_over(data, len), record;
    struct gcno_reader reader = {0};
    *main_file = "";
    if (!(*dir = read_header(&reader, &in, err)))
        return false;
    unsigned best = 0;
    for (uint32_t tag; (tag = gcov_next_record(&in, reader.version, &record));) {
        if (tag != GCOV_TAG_FUNCTION)
            continue;
        begin_function(&reader, &record);
        const unsigned alike = likeness(reader.file, stem);
        if (alike > best)
            best = alike, *main_file = reader.file;
    }
    return !in.failed || fail_damaged(err);
}

static bool put_functions(struct gcno_reader reader, struct cursor in)
{
    struct strv names = {0};
    struct cursor record;
    for (uint32_t tag; (tag = gcov_next_record(&in, reader.version, &record));) {
        if (tag != GCOV_TAG_FUNCTION)
            continue;
        begin_function(&reader, &record);
        if (*reader.name)
            strv_add(&names, reader.name);
    }
    const bool ok = source_put_names(reader.into, &names);
    strv_free(&names);
    return ok;
}

bool gcc_notes_decode(const void *data, size_t len, const char *main_file, const char *aux_name,
                      struct source *into, prof_error *err)
{
    struct cursor in = cursor_over(data, len), record;
    struct gcno_reader reader = {.main_file = main_file, .aux_name = aux_name, .into = into};
    if (!read_header(&reader, &in, err))
        return false;
    bool ok = put_functions(reader, in);
    for (uint32_t tag; ok && (tag = gcov_next_record(&in, reader.version, &record));) {
        if (tag == GCOV_TAG_FUNCTION) {
            ok = end_function(&reader);
            begin_function(&reader, &record);
        } else if (tag == GCOV_TAG_BLOCKS) {
            reader.graph.blocks = cursor_u32(&record);
        } else if (tag == GCOV_TAG_ARCS) {
            ok = read_arcs(&reader, &record);
        }
        in.failed |= record.failed;
    }
    if (ok && !in.failed)
        ok = end_function(&reader);
    graph_clear(&reader.graph);
    return in.failed ? fail_damaged(err) : ok || fail_memory(err);
}

/*
 * The notes cannot come from the real compile, because -ftest-coverage changes what is counted.
 * Slim LTO stops this one right after the profile pass.
 */
bool gcc_notes_probe(const struct job *job, const struct job_source *source, const char *dump,
                     struct source *into, prof_error *err)
{
    struct strv flags = {0};
    if (dump)
        strv_addf(&flags, "-fdump-ipa-profile=%s", dump);
    strv_add_all(&flags, "-fprofile-use", "-ftest-coverage", "-flto", "-fno-fat-lto-objects",
                 "-flto-compression-level=0", "-g0", "-S", "-o", "/dev/null", "-dumpbase");
    strv_addf(&flags, "%s/probe", job->scratch_dir);
    const bool compiled = cc_compile(job, source, &flags, NULL, err);
    strv_free(&flags);
    struct mapping notes;
    if (!compiled || !fs_map(path_of("%s/probe.gcno", job->scratch_dir).s, &notes, err))
        return false;
    const bool ok = gcc_notes_decode(notes.data, notes.len, source->given->spelling,
                                     gcc_aux_name(job->call, source->given).s, into, err);
    fs_unmap(&notes);
    return ok;
}

static bool make_empty_notes(struct path compiler, const char *path, prof_error *err)
{
    struct path stem = path_of("%s-%016" PRIx64, path, hash_random());
    char *argv[] = {compiler.s, "-ftest-coverage", "-S", "-o/dev/null", "-dumpbase", stem.s,
                    "-xc",      "/dev/null",       NULL};
    if (!proc_output(argv, NULL, err))
        return false;
    return rename(path_of("%s.gcno", stem.s).s, path) == 0 || fail_errno(err, path);
}

bool gcc_version_word(const struct compiler *compiler, const char *memo_dir, uint32_t *version,
                      prof_error *err)
{
    const struct path path = path_of("%s/%016" PRIx64 ".gcno", memo_dir, compiler->version);
    struct mapping notes;
    if (!fs_exists(path.s) && !make_empty_notes(compiler->path, path.s, err))
        return false;
    if (!fs_map(path.s, &notes, err))
        return false;
    struct cursor in = cursor_over(notes.data, notes.len);
    *version = gcov_read_header(&in, GCOV_NOTES_MAGIC);
    fs_unmap(&notes);
    return *version || fail_invalid(err, "%s writes notes of an unknown form", compiler->path.s);
}
