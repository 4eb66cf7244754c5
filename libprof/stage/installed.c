/* The files that a build has installed for packaging. */
#include <elf.h>
#include <string.h>
#include <sys/param.h>

#include "base/fs.h"
#include "inject/link.h"
#include "object/archive.h"
#include "object/note.h"
#include "package/commit.h"
#include "plan/trial.h"
#include "stage/leaks.h"
#include "stage/stage.h"
#include "toolchain/registry/registry.h"
#include "wrapper/identify.h"

struct staged_tree {
    struct stage *stage;
    struct build_log log;
    struct map links;    /* for each binary's ID, the index of its call */
    struct map twinless; /* the same by the hash of the base name, for those without a twin */
    bool instrumented;
    const struct warner *warner;
    prof_error *err;
};

static bool list_binary(struct staged_tree *tree, uint64_t id, const char *path, bool library,
                        bool service)
{
    struct package *package = &tree->stage->package;
    vec_each (listed, &package->binaries)
        if (str_eq(listed->path, path))
            return true;
    const struct package_binary binary = {id, strdup(path), library, .service = service};
    if (binary.path && vec_add(&package->binaries, binary))
        return true;
    free(binary.path);
    return fail_memory(tree->err);
}

static bool has_member(const struct mapping *archive, const struct mapping *object, size_t compared)
{
    struct archive_walk walk;
    struct archive_member member;
    archive_walk_begin(&walk, archive->data, archive->len);
    while (archive_walk_next(&walk, &member))
        if (member.data && member.len >= compared && object->len >= compared &&
            memcmp(member.data, object->data, compared) == 0)
            return true;
    return false;
}

/*
 * A compile that went into the archive, for a build may use several compilers and ABIs. If the
 * archive has been stripped, one for the same machine has to do.
 */
static const struct logged_call *find_compile(const struct staged_tree *tree,
                                              const struct mapping *archive)
{
    const struct logged_call *similar = NULL, *same = NULL, *any = NULL;
    vec_each (call, &tree->log.calls) {
        struct mapping object;
        any = call->unit ? call : any;
        if (same || !call->unit || !call->objects.len ||
            !fs_map(call->objects.at[0], &object, NULL))
            continue;
        if (!similar && has_member(archive, &object, offsetof(Elf64_Ehdr, e_version)))
            similar = call;
        if (similar && has_member(archive, &object, object.len))
            same = call;
        fs_unmap(&object);
    }
    return same ? same : similar ? similar : any;
}

static bool embed(const struct staged_tree *tree, const char *path,
                  const struct logged_call *compile, uint64_t id)
{
    const struct session *session = &tree->stage->session;
    struct compiler compiler;
    struct call call;
    struct path scratch = {""};
    bool ok = toolchain_identify(compile->expanded.len ? compile->expanded.at : compile->argv.at,
                                 &compiler, &call, tree->err);
    if (ok)
        ok = fs_make_temp_dir(session->dir.s, &scratch, tree->err);
    if (ok) {
        const struct runtime_request request = {
            .compiler = compiler.path.s,
            .backend = compiler.toolchain->backend,
            .abi_flags = call.abi.at,
            .cache_dir = session->cache_dir.s,
            .scratch_dir = scratch.s,
            .package = hash_str(session->package.s),
            .package_name = session->package.s,
            .binary = id,
            .binary_name = path_base(path),
            .store = session->store.s,
        };
        ok = runtime_embed(path, &request, tree->err);
        fs_remove_tree(scratch.s, NULL);
    }
    call_clear(&call);
    return ok;
}

/* The counters of another package's static library are not this build's doing. */
static enum staged_files classify(const struct stage *stage, const struct mapping *file)
{
    struct archive_walk walk;
    struct binary_note note;
    if (!archive_walk_begin(&walk, file->data, file->len) &&
        (file->len < SELFMAG || memcmp(file->data, ELFMAG, SELFMAG) != 0))
        return FILES_WITHOUT_CODE;
    const bool counts = note_parse(file->data, file->len, &note, NULL)
                            ? note.package == hash_str(stage->package.name)
                            : holds_instrumented_code(file->data, file->len);
    return counts ? FILES_WITH_COUNTERS : FILES_WITH_CODE;
}

/* Stripping has changed such a file, and it has no ID, so its name has to do. */
static bool list_if_twinless(struct staged_tree *tree, const char *installed_as)
{
    struct package *package = &tree->stage->package;
    const uint64_t *index = map_get(&tree->twinless, hash_str(path_base(installed_as)));
    vec_each (listed, &package->twinless)
        if (str_eq(listed->path, installed_as))
            return true;
    return !index ||
           package_add_twinless(package, installed_as, tree->log.calls.at[*index].no_twin) ||
           fail_memory(tree->err);
}

/* `evaluate` asks for these copies, to time one build against another. */
static bool keep_if_asked(const char *installed_as, const struct mapping *file, prof_error *err)
{
    const char *const dir = getenv(KEEP_BINARIES_VARIABLE);
    if (!dir || *dir != '/' || file->len < SELFMAG || memcmp(file->data, ELFMAG, SELFMAG) != 0)
        return true;
    const struct path copy = path_of("%s%s", dir, installed_as);
    if (!fs_make_dirs(path_dir(copy.s).s, 0755, err))
        return false;
    const struct buf content = {.data = (char *)file->data, .len = file->len};
    return fs_write(copy.s, &content, FS_EXECUTABLE, err);
}

static bool take_file(struct staged_tree *tree, const char *path, const char *installed_as,
                      const struct mapping *file)
{
    struct archive_walk walk;
    struct binary_note note;
    const enum staged_files kind = classify(tree->stage, file);
    tree->stage->files = MAX(tree->stage->files, kind);
    if (!keep_if_asked(installed_as, file, tree->err))
        return false;
    if (kind == FILES_WITH_CODE && !list_if_twinless(tree, installed_as))
        return false;
    if (note_parse(file->data, file->len, &note, NULL)) {
        const uint64_t *index = map_get(&tree->links, note.id);
        const struct logged_call *link = index ? &tree->log.calls.at[*index] : NULL;
        tree->instrumented = true;
        return !link || list_binary(tree, note.id, installed_as, link->shared, link->service);
    }
    if (!archive_walk_begin(&walk, file->data, file->len) ||
        !holds_instrumented_code(file->data, file->len))
        return true;
    tree->instrumented = true;
    const struct logged_call *compile = find_compile(tree, file);
    const uint64_t id = hash_random();
    if (compile && !embed(tree, path, compile, id))
        return false;
    return !compile || list_binary(tree, id, installed_as, true, false);
}

/* One bad file does not keep the others from being listed. */
static bool take_files(struct staged_tree *tree, const char *dir)
{
    const struct path root = path_real(dir);
    struct strv paths = {0};
    bool ok = fs_list_files(root.s, &paths, tree->err);
    vec_each (path, &paths) {
        struct mapping file;
        if (str_ends(*path, ".debug") || !fs_map(*path, &file, NULL))
            continue;
        if (!take_file(tree, *path, *path + strlen(root.s), &file))
            ok = false;
        if (!leaks_remove(&tree->stage->session, *path, &file, tree->warner, tree->err))
            ok = false;
        fs_unmap(&file);
    }
    strv_free(&paths);
    return ok;
}

static bool review(struct staged_tree *tree, const char *dir)
{
    struct stage *stage = tree->stage;
    if (!log_read(stage->session.log.s, &tree->log, tree->err))
        return false;
    for (size_t i = 0; i < tree->log.calls.len; i++) {
        const struct logged_call *call = &tree->log.calls.at[i];
        if (call->binary_id && !map_set(&tree->links, call->binary_id, i))
            return fail_memory(tree->err);
        if (call->binary && call->no_twin &&
            !map_set(&tree->twinless, hash_str(path_base(call->binary)), i))
            return fail_memory(tree->err);
    }
    if ((stage->session.mode == MODE_OPTIMIZE || stage->package.optimized_too) &&
        !package_measure_share(&stage->package, &stage->session, &tree->log, tree->err))
        return false;
    stage->files = MAX(stage->files, FILES_WITHOUT_CODE);
    const bool ok = take_files(tree, dir);
    return stage_save(stage, ok ? tree->err : NULL) && ok;
}

bool stage_installed(struct store *store, struct stage *stage, const char *dir, bool *instrumented,
                     prof_error *err)
{
    struct staged_tree tree = {stage, .warner = store->warner, .err = err};
    bool ok = review(&tree, dir);
    if (ok && !stage->hermetic && !stage_trains_on_tests(store, stage))
        ok = stage_drop_runs(store, stage, &tree.log, err);
    *instrumented |= tree.instrumented;
    map_free(&tree.links);
    map_free(&tree.twinless);
    log_clear(&tree.log);
    return ok;
}
