#include "wrapper/repair/undo.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "object/archive.h"
#include "record/ownership.h"
#include "record/used.h"
#include "toolchain/link_inputs.h"
#include "wrapper/repair/repeat.h"

struct undo_input {
    const char *path;
    struct mapping original; /* outlives the file's name */
    struct stat info;
    enum owner owner;
    bool replaced, thin;
};

struct undo {
    const struct session *session;
    int lock;
    struct build_log log;
    struct map compiles; /* by an object's digest, the index of its last entry in the log */
    struct map undone;   /* digests */
    struct map refused;  /* digests of objects that cannot be compiled again */
    prof_error obstacle;
    struct strv paths;
    VEC(struct undo_input) inputs;
};

static bool index_compiles(struct undo *undo)
{
    vec_each (call, &undo->log.calls)
        vec_each (source, &call->sources)
            if (source->digest &&
                !map_set(&undo->compiles, source->digest, (uint64_t)(call - undo->log.calls.at)))
                return false;
    return true;
}

static bool open_inputs(struct undo *undo, const struct strv *link_args)
{
    struct ownership owned = {.root = undo->session->root};
    bool ok = ownership_learn(&owned, &undo->log, owned.root.s);
    link_inputs(link_args, &undo->paths);
    vec_each (path, &undo->paths) {
        struct undo_input input = {*path, .owner = owner_of(&owned, *path)};
        if (ok && stat(*path, &input.info) == 0 && fs_map(*path, &input.original, NULL))
            ok = vec_add(&undo->inputs, input);
    }
    ownership_clear(&owned);
    return ok && !undo->paths.failed;
}

static void undo_free(struct undo *undo)
{
    vec_each (input, &undo->inputs)
        fs_unmap(&input->original);
    vec_free(&undo->inputs);
    strv_free(&undo->paths);
    map_free(&undo->compiles);
    map_free(&undo->undone);
    map_free(&undo->refused);
    log_clear(&undo->log);
    if (undo->lock >= 0)
        close(undo->lock);
    free(undo);
}

struct undo *undo_begin(const struct session *session, const struct strv *link_args)
{
    struct undo *undo = calloc(1, sizeof *undo);
    if (!undo)
        return NULL;
    undo->session = session;
    undo->lock = open(session->log.s, O_RDONLY | O_CLOEXEC);
    if (flock(undo->lock, LOCK_EX) != 0 || !log_read(session->log.s, &undo->log, NULL) ||
        !index_compiles(undo) || !open_inputs(undo, link_args)) {
        undo_free(undo);
        return NULL;
    }
    return undo;
}

static bool is_chosen(const struct archive_member *object, const struct undo_choice *choice)
{
    if (choice->only_one && *choice->only_one->s)
        return false;
    if (choice->named_in && !strstr(choice->named_in, object->name.s))
        return false;
    if (!choice->users_of)
        return true;
    vec_each (symbol, choice->users_of)
        if (memmem(object->data, object->len, *symbol, strlen(*symbol)))
            return true;
    return false;
}

static struct path plain_copy(const struct undo *undo, uint64_t digest)
{
    return path_of("%s/plain-%016" PRIx64 ".o", undo->session->dir.s, digest);
}

static bool compile_copy(struct undo *undo, const struct undo_input *input, uint64_t digest,
                         const char *copy)
{
    const struct logged_call *call = &undo->log.calls.at[*map_get(&undo->compiles, digest)];
    size_t index = 0;
    while (call->sources.at[index].digest != digest)
        index++;
    prof_error why;
    if (input->owner == OWNER_NONE)
        return fail(&undo->obstacle, "%s is outside the source root, so it stays as it is",
                    input->path);
    if (fs_exists(copy) || repeat_compile(call, index, copy, REPEAT_VERIFIED, &why))
        return true;
    map_put(&undo->refused, digest);
    return fail(&undo->obstacle, "%s cannot be compiled again: %s", call->sources.at[index].path,
                why.message);
}

/* Gives the plain bytes of an object that has been chosen, now or in an earlier round. */
static bool plain_object(struct undo *undo, const struct undo_input *input,
                         const struct archive_member *object, const struct undo_choice *choice,
                         struct buf *plain)
{
    const uint64_t digest = hash_bytes(object->data, object->len);
    if (!map_get(&undo->compiles, digest) || map_get(&undo->refused, digest) || proc_interrupted())
        return false;
    if (!map_get(&undo->undone, digest) && !is_chosen(object, choice))
        return false;
    const struct path copy = plain_copy(undo, digest);
    if (!compile_copy(undo, input, digest, copy.s) || !fs_read(copy.s, SIZE_MAX / 8, plain, NULL))
        return false;
    if (choice->only_one)
        *choice->only_one = copy;
    return map_put(&undo->undone, digest) != NULL;
}

static bool refresh_index(const char *archive)
{
    const char *const tools[] = {getenv("AR"), "ar", "llvm-ar"};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (tools[i] &&
            proc_output((char *[]){(char *)tools[i], "s", (char *)archive, NULL}, NULL, NULL))
            return true;
    return false;
}

/* In one step, since other commands may be reading it, and with its old time, which make knows. */
static bool replace_input(const struct undo_input *input, const struct buf *content,
                          bool needs_index)
{
    const struct path draft = path_of("%s.profctl-draft", input->path);
    const struct timespec times[] = {input->info.st_atim, input->info.st_mtim};
    if (fs_write(draft.s, content, 0, NULL) && (!needs_index || refresh_index(draft.s))) {
        chmod(draft.s, input->info.st_mode & 0777);
        utimensat(AT_FDCWD, draft.s, times, 0);
        if (rename(draft.s, input->path) == 0)
            return true;
    }
    unlink(draft.s);
    return false;
}

static bool plain_archive(struct undo *undo, const struct undo_input *input,
                          struct archive_walk *walk, const struct undo_choice *choice,
                          struct buf *plain)
{
    struct archive_member member;
    struct cursor rest = cursor_over(input->original.data, input->original.len);
    while (archive_walk_next(walk, &member)) {
        struct buf object = {0};
        if (plain_object(undo, input, &member, choice, &object))
            archive_replace(&rest, &member, &object, plain);
        buf_free(&object);
    }
    if (plain->len)
        buf_add(plain, rest.at, cursor_left(&rest));
    return plain->len > 0;
}

static void replace_in(struct undo *undo, struct undo_input *input,
                       const struct undo_choice *choice)
{
    const struct mapping *file = &input->original;
    const struct archive_member whole = {path_of("%s", path_base(input->path)), file->data,
                                         file->len};
    struct archive_walk walk;
    struct buf plain = {0};
    const bool is_archive = archive_walk_begin(&walk, file->data, file->len);
    input->thin = walk.thin;
    if (is_archive ? !walk.thin && plain_archive(undo, input, &walk, choice, &plain)
                   : plain_object(undo, input, &whole, choice, &plain))
        input->replaced |= replace_input(input, &plain, is_archive);
    buf_free(&plain);
}

static void refresh_thin_archives(const struct undo *undo)
{
    vec_each (input, &undo->inputs)
        if (input->thin && input->owner != OWNER_NONE && undo->undone.len)
            refresh_index(input->path);
}

bool undo_objects(struct undo *undo, struct undo_choice choice)
{
    const size_t before = undo->undone.len;
    if (choice.only_one)
        *choice.only_one = (struct path){""};
    vec_each (input, &undo->inputs)
        replace_in(undo, input, &choice);
    refresh_thin_archives(undo);
    return undo->undone.len > before;
}

const char *undo_obstacle(const struct undo *undo)
{
    return undo->obstacle.code ? undo->obstacle.message : NULL;
}

/* What was ours stays so. Copies and archives are known by the plain objects that they now hold. */
static void log_replacements(const struct undo *undo)
{
    written_files written = {0};
    vec_each (input, &undo->inputs)
        if (input->replaced && input->owner == OWNER_US)
            written_files_add(&written, input->path);
    vec_each (call, &undo->log.calls)
        vec_each (source, &call->sources)
            if (map_get(&undo->undone, source->digest))
                written_files_add(&written, plain_copy(undo, source->digest).s);
    log_append_made(undo->session->log.s, &written, NULL);
    written_files_free(&written);
}

void undo_keep(struct undo *undo, enum outcome outcome, const char *reason)
{
    const char *log = undo->session->log.s;
    log_replacements(undo);
    vec_each (call, &undo->log.calls) {
        bool undone = false;
        vec_each (source, &call->sources) {
            const uint64_t *last = map_get(&undo->compiles, source->digest);
            undone |= last && &undo->log.calls.at[*last] == call &&
                      map_get(&undo->undone, source->digest);
        }
        if (!undone || logged_call_is_undo(call))
            continue;
        struct logged_call entry = *call;
        entry.outcome = outcome;
        entry.reason = (char *)reason;
        entry.added = (struct strv){0};
        entry.unit = 0;
        entry.wrote = (written_files){0};
        log_append(log, &entry, NULL);
        if (call->outcome == OUTCOME_OPTIMIZED)
            used_note(log, call->sources.at->digest, NULL, 0, NULL);
    }
    undo_free(undo);
}

void undo_revert(struct undo *undo)
{
    vec_each (input, &undo->inputs) {
        const struct buf original = {(char *)input->original.data, .len = input->original.len};
        if (input->replaced)
            replace_input(input, &original, false);
    }
    refresh_thin_archives(undo);
    undo_free(undo);
}
