/* Writing a profile as .gcda files, laid out below a folder as the objects are below the root. */
#include <string.h>

#include "base/fs.h"
#include "profile/graph.h"
#include "profile/merge.h"
#include "record/units.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/gcc/gcda_write.h"
#include "toolchain/gcc/ident.h"
#include "toolchain/gcc/notes.h"

/* One file to write. */
struct compile {
    const struct source *counts;
    struct source functions; /* with their idents and positions, and one shape each */
    char *name;              /* relative to the output folder */
};

struct exporter {
    const struct exchange_context *context;
    const struct target *target;
    struct path root;
    VEC(struct compile) compiles;
    struct map names, sources; /* that have a compile */
    struct map idents;         /* by target key */
    bool lacks_positions;
};

static struct path spelled(const struct exporter *exporter, const char *portable)
{
    const char *rest = str_after(portable, "^/");
    return rest ? path_of("%s/%s", exporter->root.s, rest) : path_of("%s", portable);
}

/* `dir` is where the compiler ran, relative to the root. Profiles may come from anyone. */
static struct path file_name(const char *dir, const char *output)
{
    const char *rest = str_after(output, "^/");
    const struct path name = rest ? path_of("/%s/", rest) : path_of("/%s/%s/", dir, output);
    struct strv parts = {0};
    struct path plain = {""};
    strv_split(&parts, name.s, "/");
    vec_each (part, &parts) {
        if (str_eq(*part, ".."))
            plain.s[path_base(plain.s) - plain.s - (*plain.s != '\0')] = '\0';
        else if (!str_eq(*part, "."))
            plain = path_of("%s/%s", plain.s, *part);
    }
    strv_free(&parts);
    return path_of("%s.gcda", plain.s);
}

static const struct shape *hottest_in(const struct function *function, uint64_t context)
{
    const struct shape *best = NULL;
    vec_each (shape, &function->shapes)
        if (shape_has_context(shape, context) && (!best || shape_total(shape) > shape_total(best)))
            best = shape;
    return best;
}

/* As in an optimised build: other shapes give only their edges, and changed code gets no zeros. */
static bool add_function(struct exporter *exporter, struct compile *compile,
                         const struct function *listed, uint64_t context, uint64_t ident)
{
    const struct function *counted = function_find(compile->counts, listed->key);
    const struct shape *own = counted ? hottest_in(counted, context) : NULL;
    const struct shape *model = own ? own : hottest_in(listed, context);
    if (!counted || !model)
        return true;
    struct function *function = function_put(&compile->functions, listed->key, listed->name);
    struct shape *shape = function ? shape_put(function, &model->key) : NULL;
    if (!shape || !shape_set_graph(shape, model->graph, model->graph_len) ||
        !shape_add_counts(shape, model))
        return false;
    const bool has_own_counts = shape->counters != NULL;
    vec_each (other, &counted->shapes)
        if (!has_own_counts && shape_total(other))
            shape_transfer_edges(shape, other);
    if (!shape->counters && function_total(counted))
        shape_clear(&function->shapes.at[--function->shapes.len]);
    function->ident = ident;
    function->position = listed->position;
    exporter->lacks_positions |= !listed->position;
    return map_set(&exporter->idents, function_target_key(compile->counts, listed), ident);
}

static uint64_t ident_of(const struct function *function, const char *file, const char *aux_name)
{
    if (function->ident || !function->scope)
        return function->ident ? function->ident : gcc_public_ident(function->name);
    const int dir_len = (int)(path_base(file) - file);
    return gcc_static_ident(path_of("%.*s%s", dir_len, file, function->scope).s, function->name,
                            aux_name);
}

static bool add_compile(struct exporter *exporter, const struct source *listed,
                        const struct variant *variant, const char *dir)
{
    const struct source *counts = source_find(exporter->target, listed->key);
    const struct path name = file_name(dir, variant->output);
    if (!counts || !counts->runs || map_get(&exporter->names, hash_str(name.s)))
        return true;
    struct compile *compile = vec_push(&exporter->compiles);
    if (!compile || !(compile->name = strdup(name.s)) ||
        !map_put(&exporter->names, hash_str(name.s)))
        return false;
    compile->counts = counts;
    compile->functions = (struct source){.runs = counts->runs, .sum_max = counts->sum_max};
    const struct path file = spelled(exporter, variant->spelling);
    const struct path aux_name = spelled(exporter, variant->output);
    vec_each (function, &listed->functions)
        if (!add_function(exporter, compile, function, variant->context,
                          ident_of(function, file.s, aux_name.s)))
            return false;
    return true;
}

static bool add_unit(struct exporter *exporter, const struct profile *unit, const char *dir)
{
    vec_each (target, &unit->targets)
        vec_each (source, &target->sources)
            vec_each (variant, &source->variants)
                if (!add_compile(exporter, source, variant, dir ? dir : "") ||
                    !map_put(&exporter->sources, source->key))
                    return false;
    return true;
}

/* A build's records know every ident and position. Its last compile of an object comes first. */
static bool add_recorded(struct exporter *exporter)
{
    const struct exchange_context *context = exporter->context;
    bool ok = true;
    for (size_t i = context->log->calls.len; ok && i--;) {
        const struct logged_call *call = &context->log->calls.at[i];
        struct profile unit = {0};
        if (call->unit && str_eq(call->target, exporter->target->name) &&
            profile_read(unit_path(context->records_dir, call->unit).s, &unit, NULL))
            ok = add_unit(exporter, &unit, path_below(call->dir, exporter->root.s));
        profile_clear(&unit);
    }
    return ok;
}

/* Where src/a.c was spelled a.c, the compiler ran in src. */
static struct path guess_dir(const struct source *source, const struct variant *variant)
{
    const bool is_tail = str_ends(source->path, path_of("/%s", variant->spelling).s);
    return path_of("%.*s", is_tail ? (int)(strlen(source->path) - strlen(variant->spelling)) : 0,
                   source->path);
}

static bool add_unrecorded(struct exporter *exporter)
{
    vec_each (source, &exporter->target->sources)
        vec_each (variant, &source->variants)
            if (!map_get(&exporter->sources, source->key) &&
                !add_compile(exporter, source, variant, guess_dir(source, variant).s))
                return false;
    return true;
}

static bool write_compile(const struct exporter *exporter, struct compile *compile,
                          uint32_t version, const char *folder, prof_error *err)
{
    const struct path path = path_of("%s%s", folder, compile->name);
    if (!fs_make_dirs(path_dir(path.s).s, 0755, err))
        return false;
    struct buf out = {0};
    gcda_fit(&compile->functions);
    gcda_begin(&out, version, (uint32_t)hash_str(compile->name), &compile->functions);
    vec_each (function, &compile->functions.functions) {
        vec_each (shape, &function->shapes) {
            struct shape rekeyed = {.key = shape->key};
            out.failed |= !shape_add_rekeyed(&rekeyed, shape, &exporter->idents);
            gcda_add_function(&out, version, (uint32_t)function->ident, function->position,
                              &rekeyed);
            shape_clear(&rekeyed);
        }
    }
    gcda_end(&out);
    const bool ok = fs_write(path.s, &out, 0, err);
    buf_free(&out);
    return ok;
}

bool gcc_export(const struct exchange_context *context, struct target *target, const char *path,
                prof_error *err)
{
    if (!context->compiler)
        return fail(err,
                    ".gcda files are written for one compiler; name that of %s with --compiler",
                    target->name);
    /* GCC ignores a file of any other minor version than its own. */
    uint32_t version;
    if (!gcc_version_word(context->compiler, context->scratch_dir, &version, err))
        return false;
    struct exporter exporter = {context, target,
                                .root = path_real(context->root ? context->root : ".")};
    bool ok = true;
    if (!add_recorded(&exporter) || !add_unrecorded(&exporter))
        ok = fail_memory(err);
    vec_each (compile, &exporter.compiles) {
        if (ok)
            ok = write_compile(&exporter, compile, version, path, err);
        source_clear(&compile->functions);
        free(compile->name);
    }
    if (ok && exporter.lacks_positions)
        warn_to(context->warner, "bundles do not tell on what lines functions are; add "
                                 "-Wno-coverage-mismatch to -fprofile-use");
    vec_free(&exporter.compiles);
    map_free(&exporter.names);
    map_free(&exporter.sources);
    map_free(&exporter.idents);
    return ok;
}
