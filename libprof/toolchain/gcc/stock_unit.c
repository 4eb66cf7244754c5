#include "toolchain/gcc/stock_unit.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "profile/bulk.h"
#include "profile/plausible.h"
#include "toolchain/gcc/gcda_read.h"
#include "toolchain/gcc/ident.h"
#include "toolchain/gcc/notes.h"
#include "toolchain/gcc/symbols.h"

/* Where a file from an archive would be, had that been unpacked in the source root. */
static struct path in_tree(const struct exchange_context *context, const char *path)
{
    const char *inside = context->unpacked ? path_below(path, context->folder) : NULL;
    return path_absolute(inside ? path_of("%s/%s", context->root ? context->root : ".", inside).s
                                : path);
}

/* "" if there is none. */
static struct path find_companion(const struct exchange_context *context, const char *stem,
                                  const char *suffix)
{
    const struct path beside = path_of("%s%s", stem, suffix), in_root = in_tree(context, beside.s);
    return fs_exists(beside.s) ? beside : fs_exists(in_root.s) ? in_root : path_of("%s", "");
}

static bool set_place(struct stock_unit *unit, const char *dir, const char *file,
                      const char *output, prof_error *err)
{
    unit->dir = strdup(dir);
    unit->file = strdup(file);
    unit->output = strdup(output);
    return (unit->dir && unit->file && unit->output) || fail_memory(err);
}

/* The files may have been moved since; then the idents of static functions tell their old name. */
static struct path output_of(const struct source *names, const char *file, const char *dir,
                             const char *stem)
{
    for (const char *tail = stem; tail; tail = strchr(tail + 1, '/'))
        vec_each (function, &names->functions)
            if (function->scope &&
                function->ident == gcc_static_ident(file, function->name, tail + (tail != stem)))
                return path_of("%s", tail + (tail != stem));
    return path_of("%s", path_below(stem, dir) ? path_below(stem, dir) : path_base(stem));
}

static bool name_by_notes(struct mapping notes, const char *stem, struct stock_unit *unit,
                          prof_error *err)
{
    const char *dir, *file;
    if (notes.len > GCDA_MAX_BYTES)
        return fail_invalid(err, "its .gcno file is too large");
    if (!gcc_notes_locate(notes.data, notes.len, stem, &dir, &file, err) ||
        !gcc_notes_decode(notes.data, notes.len, file, NULL, &unit->names, err))
        return false;
    return set_place(unit, dir, file, output_of(&unit->names, file, dir, stem).s, err);
}

static bool add_symbol(void *context, const struct gcc_symbol *symbol)
{
    struct stock_unit *unit = context;
    const bool is_public = symbol->ident == gcc_public_ident(symbol->name);
    struct function *function = function_put(&unit->names, hash_str(symbol->name), symbol->name);
    if (function)
        function->ident = symbol->ident;
    return function && shape_put(function, &symbol->key) &&
           function_describe(function, is_public ? NULL : unit->file,
                             is_public && str_starts(symbol->name, "_Z") ? FUNCTION_SHARED : 0);
}

static bool list_name(void *names, const struct gcc_symbol *symbol)
{
    strv_add(names, symbol->name);
    return true;
}

/* An object tells only its source's base name, so that is taken to be beside it. */
static bool name_by_object(const char *path, const char *stem, struct stock_unit *unit,
                           prof_error *err)
{
    if (!set_place(unit, path_dir(stem).s, gcc_symbols_source(path).s, path_base(stem), err))
        return false;
    struct strv names = {0};
    bool ok = gcc_symbols_read(path, list_name, &names, err);
    if (ok && !source_put_names(&unit->names, &names))
        ok = fail_memory(err);
    strv_free(&names);
    return ok ? gcc_symbols_read(path, add_symbol, unit, err) : false;
}

static bool read_names(const struct exchange_context *context, const char *path,
                       struct stock_unit *unit, prof_error *err)
{
    const struct path stem = path_without_suffix(path), placed = in_tree(context, stem.s);
    const struct path notes = find_companion(context, stem.s, ".gcno");
    const struct path object = find_companion(context, stem.s, ".o");
    if (*notes.s) {
        struct mapping file;
        if (!fs_map(notes.s, &file, err))
            return false;
        const bool ok = name_by_notes(file, placed.s, unit, err);
        fs_unmap(&file);
        return ok;
    }
    if (*object.s && !name_by_object(object.s, placed.s, unit, err))
        return false;
    return unit->names.functions.len ||
           fail_invalid(err,
                        "naming its functions needs %s.gcno (from -ftest-coverage) or the "
                        "instrumented object %s.o (without -flto) beside it",
                        path_base(stem.s), path_base(stem.s));
}

/* Names that fit only some of the counters are those of another compile. */
static bool check_names(struct stock_unit *unit, prof_error *err)
{
    size_t named = 0;
    vec_each (function, &unit->names.functions) {
        const struct function *raw = function_find(&unit->raw, function->ident);
        const struct shape_key *key = &function->shapes.at->key;
        if (raw && raw->shapes.at->key.checksum == key->checksum &&
            raw->shapes.at->key.sizes[COUNTER_EDGE] == key->sizes[COUNTER_EDGE])
            named++;
        else if (raw)
            return fail_invalid(err,
                                "its counters of %.200s are from another compile than the "
                                "file that names them",
                                function->name);
    }
    return named >= unit->raw.functions.len ||
           fail_invalid(err, "it is from another compile than the file that names its functions");
}

bool stock_unit_read(const struct exchange_context *context, const char *path,
                     struct stock_unit *unit, prof_error *err)
{
    struct mapping file;
    if (!fs_map(path, &file, err))
        return false;
    const bool decoded = gcda_decode(file.data, file.len, &unit->major, &unit->raw, err);
    fs_unmap(&file);
    if (!decoded || !unit->raw.functions.len)
        return decoded;
    if (!read_names(context, path, unit, err) || !check_names(unit, err))
        return false;
    /* The counts are looked at once they have names, which the message needs. */
    vec_each (function, &unit->names.functions) {
        const struct function *raw = function_find(&unit->raw, function->ident);
        if (raw && !function_is_plausible(raw, function->name, err))
            return false;
    }
    return true;
}

void stock_unit_clear(struct stock_unit *unit)
{
    source_clear(&unit->raw);
    source_clear(&unit->names);
    free(unit->dir);
    free(unit->file);
    free(unit->output);
}
