#include "wrapper/undo.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/proc.h"
#include "build/archive.h"
#include "build/call.h"
#include "build/link_inputs.h"
#include "build/used.h"
#include "wrapper/links.h"

struct input {
    const char *path;
    struct mapping original; /* outlives the file's name */
    struct stat info;
    bool replaced, thin;
};

/* The objects that one round replaces; all of them if this is empty. */
struct choice {
    const char *errors;
    const struct strv *symbols;
};

struct undo {
    const struct session *session;
    int lock;
    struct build_log log;
    struct map compiles; /* by an object's digest, the index of its last entry in the log */
    struct map undone;   /* digests */
    struct strv paths;
    VEC(struct input) inputs;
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
    link_inputs(link_args, &undo->paths);
    vec_each (path, &undo->paths) {
        struct input *input = vec_push(&undo->inputs);
        if (!input)
            return false;
        input->path = *path;
        if (stat(*path, &input->info) != 0 || !fs_map(*path, &input->original, NULL))
            undo->inputs.len--;
    }
    return !undo->paths.failed;
}

static void undo_free(struct undo *undo)
{
    vec_each (input, &undo->inputs)
        fs_unmap(&input->original);
    vec_free(&undo->inputs);
    strv_free(&undo->paths);
    map_free(&undo->compiles);
    map_free(&undo->undone);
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
    if (undo->lock >= 0 && flock(undo->lock, LOCK_EX) == 0 &&
        log_read(session->log.s, &undo->log, NULL) && index_compiles(undo) &&
        open_inputs(undo, link_args))
        return undo;
    undo_free(undo);
    return NULL;
}

/* The logged call, for one source and another output, which leaves the tree's files alone. */
static bool compile_plainly(const struct logged_call *logged, uint64_t digest, const char *output)
{
    char *const *words = logged->expanded.len ? logged->expanded.at : logged->argv.at;
    while (words && *words && is_launcher_name(path_base(*words)))
        words++;
    if (!words || !*words)
        return false;
    struct call call;
    struct strv argv = {0};
    bool ok = call_parse(words + 1, &call, NULL) && call.sources.len == logged->sources.len;
    for (size_t i = 0; ok && !argv.len && i < call.sources.len; i++) {
        if (logged->sources.at[i].digest != digest)
            continue;
        strv_add(&argv, *words);
        strv_extend(&argv, call.options.at);
        strv_extend(&argv, call.object_options.at);
        strv_add_all(&argv, "-c", "-o", output, "-x", call.sources.at[i].language,
                     call.sources.at[i].spelling);
    }
    struct proc_result ended;
    ok = ok && argv.len && !argv.failed &&
         proc_run(&(struct proc){argv.at, .dir = logged->dir, .quiet = true}, &ended, NULL) &&
         ended.status == 0;
    strv_free(&argv);
    call_clear(&call);
    return ok;
}

static bool is_chosen(const struct archive_member *object, struct choice choice)
{
    if (!choice.symbols)
        return !choice.errors || strstr(choice.errors, object->name.s);
    vec_each (symbol, choice.symbols)
        if (memmem(object->data, object->len, *symbol, strlen(*symbol)))
            return true;
    return false;
}

/* Gives the plain bytes of an object that has been chosen, now or in an earlier round. */
static bool plain_object(struct undo *undo, const struct archive_member *object,
                         struct choice choice, struct buf *plain)
{
    const uint64_t digest = hash_bytes(object->data, object->len);
    const uint64_t *index = map_get(&undo->compiles, digest);
    if (!index || !(is_chosen(object, choice) || map_get(&undo->undone, digest)) ||
        proc_interrupted())
        return false;
    const struct path copy = path_of("%s/plain-%016" PRIx64 ".o", undo->session->dir.s, digest);
    return (fs_exists(copy.s) || compile_plainly(&undo->log.calls.at[*index], digest, copy.s)) &&
           fs_read(copy.s, SIZE_MAX / 8, plain, NULL) && map_put(&undo->undone, digest);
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
static bool replace_input(const struct input *input, const struct buf *content, bool needs_index)
{
    const struct path draft = path_of("%s.profctl-draft", input->path);
    const struct timespec times[] = {input->info.st_atim, input->info.st_mtim};
    const bool ok =
        fs_write(draft.s, content, 0, NULL) && (!needs_index || refresh_index(draft.s)) &&
        chmod(draft.s, input->info.st_mode & ACCESSPERMS) == 0 &&
        utimensat(AT_FDCWD, draft.s, times, 0) == 0 && rename(draft.s, input->path) == 0;
    if (!ok)
        unlink(draft.s);
    return ok;
}

static bool plain_archive(struct undo *undo, const struct mapping *file, struct archive_walk *walk,
                          struct choice choice, struct buf *plain)
{
    struct archive_member member;
    struct cursor rest = cursor_over(file->data, file->len);
    while (archive_walk_next(walk, &member)) {
        struct buf object = {0};
        if (plain_object(undo, &member, choice, &object))
            archive_replace(&rest, &member, &object, plain);
        buf_free(&object);
    }
    if (plain->len)
        buf_add(plain, rest.at, cursor_left(&rest));
    return plain->len > 0;
}

static void undo_input(struct undo *undo, struct input *input, struct choice choice)
{
    const struct mapping *file = &input->original;
    const struct archive_member whole = {path_of("%s", path_base(input->path)), file->data,
                                         file->len};
    struct archive_walk walk;
    struct buf plain = {0};
    const bool is_archive = archive_walk_begin(&walk, file->data, file->len);
    input->thin = walk.thin;
    if (is_archive ? !walk.thin && plain_archive(undo, file, &walk, choice, &plain)
                   : plain_object(undo, &whole, choice, &plain))
        input->replaced |= replace_input(input, &plain, is_archive);
    buf_free(&plain);
}

static void refresh_thin_archives(const struct undo *undo)
{
    vec_each (input, &undo->inputs)
        if (input->thin && undo->undone.len)
            refresh_index(input->path);
}

static bool undo_chosen(struct undo *undo, struct choice choice)
{
    const size_t before = undo->undone.len;
    vec_each (input, &undo->inputs)
        undo_input(undo, input, choice);
    refresh_thin_archives(undo);
    return undo->undone.len > before;
}

bool undo_named_in(struct undo *undo, const char *errors)
{
    return undo_chosen(undo, (struct choice){.errors = errors});
}

bool undo_users_of(struct undo *undo, const struct strv *symbols)
{
    return undo_chosen(undo, (struct choice){.symbols = symbols});
}

bool undo_all(struct undo *undo)
{
    return undo_chosen(undo, (struct choice){0});
}

void undo_keep(struct undo *undo, enum outcome outcome, const char *reason)
{
    const char *log = undo->session->log.s;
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

void undo_for_good(const struct session *session, const struct strv *link_args, const char *reason)
{
    struct undo *undo = undo_begin(session, link_args);
    if (!undo)
        return;
    undo_all(undo);
    undo_keep(undo, OUTCOME_UNTOUCHED, reason);
}
