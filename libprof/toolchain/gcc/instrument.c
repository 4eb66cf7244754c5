/* Instrumenting with GCC, and recording enough to read the runs. */
#include <inttypes.h>
#include <string.h>

#include "base/fs.h"
#include "base/rows.h"
#include "match/resolve.h"
#include "object/note.h"
#include "record/spelling.h"
#include "record/units.h"
#include "runtime/format.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/gcc/ident.h"
#include "toolchain/gcc/notes.h"
#include "toolchain/gcc/symbols.h"
#include "toolchain/link_inputs.h"

static bool is_lto_object(const void *data, size_t len)
{
    return memmem(data, len, ".gnu.lto_", strlen(".gnu.lto_"));
}

/* Some compiles leave no machine code from which to read counter sizes; the binary has them. */
static bool needs_binary_symbols(const struct job *job)
{
    return job->call->lto || job->call->sources.len ||
           *link_find_input(&job->call->args, is_lto_object).s;
}

static bool drops_local_symbols(const char *linker_option)
{
    return str_matches(linker_option, "-s -x -strip-all --strip-all -discard-all --discard-all "
                                      "--retain-symbols-file=*");
}

/* Copies the arguments without the linker's options that strip. False if there are none. */
static bool copy_unstripped(const struct strv *args, struct strv *kept)
{
    bool strips = false;
    for (size_t i = 0; i < args->len; i++) {
        struct strv options = {0};
        if (str_starts(args->at[i], "-Wl,"))
            strv_split(&options, str_after(args->at[i], "-Wl,"), ",");
        else if (str_eq(args->at[i], "-Xlinker") && i + 1 < args->len)
            strv_add(&options, args->at[++i]);
        else if (str_eq(args->at[i], "-s"))
            strv_add(&options, "-s");
        else
            strv_add(kept, args->at[i]);
        vec_each (option, &options) {
            strips |= drops_local_symbols(*option);
            strv_add_all(kept, "-Xlinker",
                         drops_local_symbols(*option) ? "--strip-debug" : *option);
        }
        kept->failed |= options.failed;
        strv_free(&options);
    }
    return strips;
}

bool gcc_instrument(struct job *job, prof_error *err)
{
    if (job->sources.len) {
        strv_add(&job->flags, "-fprofile-generate");
        strv_addf(&job->flags, "-fprofile-dir=" HOOK_UNIT_PREFIX "%016" PRIx64 "/%016" PRIx64,
                  job->package, job->unit);
    }
    /* GCC instruments the resolvers that it generates, and only value counters crash them. */
    vec_each (source, &job->sources)
        if (source->hazards.has_versions)
            strv_add(&job->flags, "-fno-profile-values");
    if (!job->call->links || !copy_unstripped(&job->call->args, &job->args) ||
        !needs_binary_symbols(job))
        strv_free(&job->args);
    return !(job->flags.failed || job->args.failed) || fail_memory(err);
}

static bool has_counters(const char *path)
{
    struct mapping file;
    const bool has = fs_map(path, &file, NULL) && gcc_backend.is_instrumented(file.data, file.len);
    fs_unmap(&file);
    return has;
}

struct sizer {
    struct source *source;
    size_t symbols;
};

static bool add_sizes(void *context, const struct gcc_symbol *symbol)
{
    struct sizer *sizer = context;
    sizer->symbols++;
    /* A name given with asm("...") has a star in the notes, and none in the symbol. */
    struct function *function = function_find(sizer->source, hash_str(symbol->name));
    if (!function)
        function = function_find(sizer->source, hash_str(path_of("*%s", symbol->name).s));
    if (!function) {
        if (symbol->ident != gcc_public_ident(symbol->name))
            return true;
        function = function_put(sizer->source, hash_str(symbol->name), symbol->name);
        if (!function || !shape_put(function, &symbol->key))
            return false;
        function->flags = FUNCTION_SHARED | FUNCTION_UNLISTED;
    }
    function->ident = symbol->ident;
    function->position = symbol->position;
    struct shape *shape = function->shapes.at;
    struct shape_key key = symbol->key;
    if (shape->key.checksum == key.checksum &&
        shape->key.sizes[COUNTER_EDGE] == key.sizes[COUNTER_EDGE])
        key.graph_digest = shape->key.graph_digest;
    else
        shape_clear(shape); /* the probe saw another graph; the object is right */
    shape->key = key;
    return true;
}

static bool describe_source(const struct job *job, const struct job_source *given,
                            struct target *unit, prof_error *err)
{
    struct sizer sizer = {source_put(unit, given->key, given->path), 0};
    if (!sizer.source ||
        !variant_put(sizer.source, given->context,
                     spelling_portable(job->root, given->given->spelling).s,
                     spelling_portable(job->root, gcc_aux_name(job->call, given->given).s).s))
        return fail_memory(err);
    if (!gcc_notes_probe(job, given, NULL, sizer.source, err))
        return false;
    if (!job->call->links &&
        !gcc_symbols_read(call_output(job->call, given->given).s, add_sizes, &sizer, err))
        return false;
    vec_each (function, &sizer.source->functions)
        if (!shape_add_context(function->shapes.at, given->context))
            return fail_memory(err);
    return sizer.symbols || !sizer.source->functions.len || job->call->links ||
           has_counters(call_output(job->call, given->given).s) ||
           fail(err, "the compiler ignored -fprofile-generate");
}

bool gcc_describe(struct job *job, struct target *unit, prof_error *err)
{
    vec_each (source, &job->sources)
        if (unit && !describe_source(job, source, unit, err))
            return false;
    return true;
}

static bool add_signature_row(void *context, const struct gcc_symbol *symbol)
{
    struct buf *rows = context;
    /* LTO gives local names a suffix. */
    char *name = strdup(symbol->name), *suffix = name ? strstr(name, ".lto_priv.") : NULL;
    if (!name)
        return false;
    if (suffix)
        *suffix = '\0';
    row_begin(rows, "function");
    row_hex(rows, symbol->signature);
    row_str(rows, symbol->ident == gcc_public_ident(name) ? name : "");
    row_end(rows);
    free(name);
    return !rows->failed;
}

bool gcc_describe_binary(const struct job *job, struct buf *rows, prof_error *err)
{
    if (!needs_binary_symbols(job))
        return true;
    if (!gcc_symbols_read(call_output(job->call, NULL).s, add_signature_row, rows, err))
        return false;
    return rows->len || fail(err, "its link strips the symbols that describe value counters");
}

struct signatures {
    struct map name_at; /* by signature, an offset in `names` */
    struct buf names;
};

static const char *vouch(void *context, uint64_t ident, const struct shape_key *key)
{
    const struct signatures *signatures = context;
    const uint64_t *offset = map_get(&signatures->name_at, gcc_signature(ident, key));
    return offset ? signatures->names.data + *offset : NULL;
}

static bool read_signatures(const struct buf *rows, struct signatures *signatures)
{
    struct cursor in = cursor_over(rows->data, rows->len);
    struct strv row = {0};
    while (row_next(&in, &row)) {
        if (!row_is(&row, "function"))
            continue;
        in.failed |= !map_set(&signatures->name_at, row_field_hex(&row, 1), signatures->names.len);
        buf_add_cstr(&signatures->names, row_field(&row, 2));
    }
    strv_free(&row);
    return !in.failed && !signatures->names.failed;
}

bool gcc_resolve(const struct run_context *context, const struct target *raw, struct profile *into,
                 prof_error *err)
{
    struct signatures signatures = {0};
    struct buf rows = {0};
    bool ok = binary_record_read(context->records_dir, context->binary, &rows, err);
    if (ok && !read_signatures(&rows, &signatures))
        ok = fail_memory(err);
    if (ok)
        ok = resolve_units(context, raw, &(struct voucher){vouch, &signatures}, into, err);
    buf_free(&rows);
    buf_free(&signatures.names);
    map_free(&signatures.name_at);
    return ok;
}
