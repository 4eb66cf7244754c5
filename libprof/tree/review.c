#include "tree/review.h"

#include <elf.h>
#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "object/archive.h"
#include "object/note.h"
#include "package/code_check.h"
#include "record/ownership.h"
#include "record/used.h"
#include "store/runs.h"
#include "toolchain/registry/registry.h"
#include "tree/outputs.h"

static void count_calls(const struct build_log *log, size_t first_call, struct tree_result *result)
{
    for (size_t i = first_call; i < log->calls.len; i++) {
        const struct logged_call *call = &log->calls.at[i];
        const size_t sources = call->sources.len;
        result->probes += call->outcome == OUTCOME_PROBE;
        result->links += call->binary != NULL;
        if (!logged_call_is_undo(call))
            result->compiles += sources;
        else if (result->treated >= sources)
            result->treated -= sources;
        if (call->unit || call->outcome == OUTCOME_OPTIMIZED)
            result->treated += sources;
        else if (call->outcome == OUTCOME_RETRIED)
            result->retried += sources;
        else if (call->outcome != OUTCOME_PLAIN)
            result->untouched += sources;
        if (call->added.len && call->reason && *call->reason && !*result->shortfall.s)
            result->shortfall = path_of("%s", call->reason);
        if (!*result->reason.s && (result->retried || result->untouched) && call->reason)
            result->reason = path_of("%s", call->reason);
    }
}

/* Not so an assembler's object, which could have no counters anyway. */
static bool is_compiled_c(const void *data, size_t len)
{
    registry_each (toolchain, toolchains)
        if (len && toolchain->ident &&
            memmem(data, len, toolchain->ident, strlen(toolchain->ident)))
            return true;
    return false;
}

static bool is_relocatable(const struct mapping *file)
{
    return file->len > sizeof(Elf32_Ehdr) &&
           (memcmp(file->data, ELFMAG, SELFMAG) == 0
                ? (file->data[EI_NIDENT] | file->data[EI_NIDENT + 1]) == ET_REL
                : memcmp(file->data, "BC\xc0\xde", SELFMAG) == 0);
}

/* Adds the object, or each "ARCHIVE(MEMBER)", that a compiler made and that we have no record of.
 */
static void add_unknown(const struct ownership *owned, const char *path, struct strv *names)
{
    struct mapping file;
    struct archive_walk walk;
    struct archive_member member;
    if (!fs_map(path, &file, NULL))
        return;
    const char *relative = path_below(path, owned->root.s), *name = relative ? relative : path;
    if (archive_walk_begin(&walk, file.data, file.len)) {
        while (!walk.thin && archive_walk_next(&walk, &member))
            if (!ownership_knows(owned, member.data, member.len) &&
                is_compiled_c(member.data, member.len))
                strv_addf(names, "%s(%s)", name, member.name.s);
    } else if (is_relocatable(&file) && !ownership_knows(owned, file.data, file.len) &&
               is_compiled_c(file.data, file.len)) {
        strv_add(names, name);
    }
    fs_unmap(&file);
}

/* Outside the root, only what was written during the build is the package's own. */
static bool find_unknown_inputs(const char *root, const struct build_log *log,
                                struct tree_result *result)
{
    struct ownership owned = {.root = path_of("%s", root)};
    struct strv inputs = {0};
    vec_each (call, &log->calls)
        if (call->binary)
            outputs_linked_by(call, &inputs);
    const bool ok = ownership_learn(&owned, log, root) && !inputs.failed;
    vec_each (path, &inputs) {
        if (command_end_us(log, file_time_us(*path)))
            add_unknown(&owned, *path, &result->unseen);
        else if (path_below(*path, root))
            add_unknown(&owned, *path, &result->left_plain);
    }
    ownership_clear(&owned);
    strv_free(&inputs);
    return ok && !result->unseen.failed && !result->left_plain.failed;
}

static uint64_t command_id(const struct logged_call *call)
{
    uint64_t id = hash_str(call->dir);
    vec_each (word, &call->argv)
        id = hash_and_str(id, *word);
    return id;
}

/*
 * The counts that went into an earlier command's output no longer apply once that has been compiled
 * again, or replaced by a plain build.
 */
static void withdraw_replaced(const struct session *session, const struct build_log *log,
                              size_t first_call)
{
    struct ownership owned = {.root = session->root};
    struct map again = {0}, fresh = {0}; /* this command's calls, and their outputs' digests */
    for (size_t i = first_call; i < log->calls.len; i++) {
        vec_each (file, &log->calls.at[i].wrote) {
            map_put(&again, command_id(&log->calls.at[i]));
            map_put(&fresh, file->digest);
        }
    }
    ownership_learn(&owned, log, session->root.s);
    for (size_t i = 0; i < first_call; i++) {
        const struct logged_call *call = &log->calls.at[i];
        const struct written_file *file = call->wrote.at;
        if (call->outcome != OUTCOME_OPTIMIZED || !call->sources.len || !call->wrote.len ||
            map_get(&fresh, file->digest))
            continue;
        const uint64_t now = file_digest(file->path);
        const bool is_foreign = !call->binary && now && !map_get(&owned.contents, now);
        if (is_foreign || map_get(&again, command_id(call)))
            used_note(session->log.s, file->digest, NULL, 0, NULL);
    }
    ownership_clear(&owned);
    map_free(&again);
    map_free(&fresh);
}

/* Another package's instrumented static library is not this build's to undo. */
static void find_instrumented(const struct session *session, struct tree_result *result)
{
    vec_each (path, &result->outputs) {
        struct mapping file;
        struct binary_note note;
        if (fs_map(*path, &file, NULL) && holds_instrumented_code(file.data, file.len) &&
            !(note_parse(file.data, file.len, &note, NULL) &&
              note.package != hash_str(session->package.s)))
            strv_add(&result->instrumented, *path);
        fs_unmap(&file);
    }
}

bool review_build(const struct session *session, const struct build_log *log, size_t first_call,
                  struct tree_result *result, prof_error *err)
{
    count_calls(log, first_call, result);
    if (session->mode == MODE_TRACE)
        return true;
    outputs_list(log, &result->outputs);
    if (session->mode != MODE_INSTRUMENT)
        find_instrumented(session, result);
    if (session_optimizes(session))
        withdraw_replaced(session, log, first_call);
    if (result->continued && !result->compiles && !result->links)
        result->replaced = code_check_run(&result->package).first_replaced;
    return (find_unknown_inputs(session->root.s, log, result) && !result->outputs.failed &&
            !result->instrumented.failed) ||
           fail_memory(err);
}

static bool has_runs(struct run_span files, uint64_t binary)
{
    vec_each (file, &files)
        if (file->origin.binary == binary)
            return true;
    return false;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct package_binary *)a)->path,
                  ((const struct package_binary *)b)->path);
}

/* rpmbuild, for one, leaves nothing but the package. */
static bool tree_is_gone(const struct build_log *log)
{
    vec_each (call, &log->calls)
        if (call->binary && fs_exists(call->binary))
            return false;
    return true;
}

static bool sources_are_gone(const struct logged_call *call, const char *root)
{
    vec_each (source, &call->sources)
        if (fs_exists(path_of("%s/%s", root, source->path).s))
            return false;
    return call->sources.len > 0;
}

/* Where the binary is now, if the build has renamed it. */
static const char *place_of(const struct build_log *log, const struct logged_call *link)
{
    if (link->wrote.len && !fs_exists(link->binary))
        vec_each (file, &log->made)
            if (file->digest == link->wrote.at->digest)
                return file->path;
    return link->binary;
}

bool review_binaries(struct store *store, const struct build_log *log, struct package *package,
                     prof_error *err)
{
    struct run_list list;
    struct map seen = {0};
    bool ok = runs_scan(store, &list, err);
    const struct run_span files = runs_of_package(&list, package->name);
    const char *root = package_last_build(package)->root;
    const bool packed_away = tree_is_gone(log);
    package_clear_binaries(package);
    package_clear_twinless(package);
    for (size_t i = log->calls.len; ok && i--;) {
        const struct logged_call *call = &log->calls.at[i];
        if (!call->binary || map_get(&seen, hash_str(call->binary)))
            continue;
        const char *path = place_of(log, call);
        ok = map_put(&seen, hash_str(call->binary)) || fail_memory(err);
        if (ok && call->no_twin && (packed_away || fs_exists(path)))
            ok = package_add_twinless(package, path, call->no_twin) || fail_memory(err);
        /* One that is gone was moved, unless it has run or its sources are gone too. */
        if (!ok || !call->binary_id ||
            (!packed_away && !fs_exists(path) &&
             (has_runs(files, call->binary_id) || sources_are_gone(call, root))))
            continue;
        struct package_binary *binary = vec_push(&package->binaries);
        if (binary)
            *binary = (struct package_binary){call->binary_id, strdup(path), call->shared,
                                              .service = call->service};
        ok = (binary && binary->path) || fail_memory(err);
    }
    if (ok)
        vec_sort(&package->binaries, by_path);
    map_free(&seen);
    runs_clear(&list);
    return ok;
}
