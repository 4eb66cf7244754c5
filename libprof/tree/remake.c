#include "tree/remake.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "object/archive.h"
#include "tree/outputs.h"
#include "wrapper/repair/repeat.h"

/* The new object that stands for the old one with this digest, for the archives that hold that. */
static struct path successor_path(const struct remake *remake, uint64_t digest)
{
    return path_of("%s/remade-%016" PRIx64 ".o", remake->session->dir.s, digest);
}

static bool compile_gives(const struct remake *remake, const struct logged_call *call, size_t index,
                          uint64_t digest)
{
    const struct path scratch = path_of("%s/compared.o", remake->session->dir.s);
    const bool same = repeat_compile(call, index, scratch.s, REPEAT_UNCHECKED, NULL) &&
                      file_digest(scratch.s) == digest;
    unlink(scratch.s);
    return same;
}

bool remake_gives_same(const struct remake *remake, const char *object)
{
    for (size_t i = remake->history->log.calls.len; i--;) {
        const struct logged_call *call = &remake->history->log.calls.at[i];
        for (size_t j = 0; *call->dir && j < call->objects.len && j < call->sources.len; j++)
            if (str_eq(call->objects.at[j], object))
                return compile_gives(remake, call, j, file_digest(object));
    }
    return false;
}

static bool is_link(const struct logged_call *call)
{
    return call->binary || call->inputs.len;
}

/* A plain build has no hash of its text on record, but then equal objects are the proof. */
static bool sources_are_same(const struct remake *remake, const struct logged_call *call)
{
    for (size_t i = 0; i < call->sources.len; i++) {
        const bool is_plain = !call->sources.at[i].input && !call->binary && i < call->wrote.len;
        if (is_plain ? !compile_gives(remake, call, i, call->wrote.at[i].digest)
                     : !repeat_is_same(call, i, NULL))
            return false;
    }
    return true;
}

/* Remade files keep their times, so a newer input is one that the build itself has changed. */
static bool inputs_are_same(const struct remake *remake, const struct logged_call *call)
{
    const struct path old = aside_path(remake->aside, call->wrote.at->path);
    struct strv inputs = {0};
    outputs_linked_by(call, &inputs);
    bool same = !inputs.failed && file_digest(old.s) == call->wrote.at->digest;
    vec_each (input, &inputs)
        same = same && file_time_us(*input) <= file_time_us(old.s);
    strv_free(&inputs);
    return same;
}

static bool may_repeat(const struct remake *remake, const struct logged_call *call)
{
    if (!*call->dir || !call->compiler || logged_call_is_undo(call))
        return false;
    vec_each (file, &call->wrote)
        if (!path_below(path_absolute(file->path).s, remake->aside->root.s) ||
            file_time_us(file->path))
            return false;
    if (is_link(call) ? !inputs_are_same(remake, call) : call->sources.len != call->wrote.len)
        return false;
    return sources_are_same(remake, call);
}

static bool run_through_wrapper(const struct remake *remake, const struct logged_call *call)
{
    const struct path wrapper = path_private("profctl-cc");
    struct strv env = {0};
    strv_extend(&env, call->environment.at);
    strv_addf(&env, "PWD=%s", call->dir);
    strv_addf(&env, SESSION_VARIABLE "=%s", remake->session->dir.s);
    const struct proc proc = {logged_words(call)->at, wrapper.s, env.at, call->dir, .quiet = true};
    struct proc_result ended;
    const bool ok = !env.failed && proc_run(&proc, &ended, NULL) && ended.status == 0;
    strv_free(&env);
    return ok;
}

/* An object that only an archive had kept is removed again. */
static void take_place(const struct remake *remake, const struct written_file *old, bool is_object)
{
    const struct path kept = aside_path(remake->aside, old->path);
    struct stat info;
    if (is_object)
        copy_with_time(old->path, successor_path(remake, old->digest).s, NULL);
    if (file_digest(kept.s) != old->digest || stat(kept.s, &info) != 0) {
        unlink(old->path);
        return;
    }
    utimensat(AT_FDCWD, old->path, (struct timespec[]){info.st_atim, info.st_mtim}, 0);
    aside_drop(remake->aside, old->path);
}

/* False if it was run, and failed. */
static bool repeat_call(const struct remake *remake, const struct logged_call *call)
{
    if (!may_repeat(remake, call))
        return true;
    const bool made = run_through_wrapper(remake, call);
    vec_each (file, &call->wrote) {
        if (made)
            take_place(remake, file, !call->binary);
        else
            unlink(file->path);
    }
    return made;
}

static void want_members(const char *archive, struct map *wanted)
{
    struct mapping file;
    struct archive_walk walk;
    struct archive_member member;
    if (fs_map(archive, &file, NULL) && archive_walk_begin(&walk, file.data, file.len))
        while (archive_walk_next(&walk, &member))
            if (member.data)
                map_put(wanted, hash_bytes(member.data, member.len));
    fs_unmap(&file);
}

/* Adds the index of the last call that wrote each of the files, and each member of an archive. */
static void choose_calls(const struct remake *remake, const struct strv *paths, struct map *chosen)
{
    struct map wanted = {0}; /* digests of members, and of files with their paths; 1 once found */
    vec_each (path, paths) {
        const struct path kept = aside_path(remake->aside, *path);
        map_put(&wanted, hash_and_str(file_digest(kept.s), *path));
        want_members(kept.s, &wanted);
    }
    for (size_t i = remake->history->log.calls.len; i--;) {
        vec_each (file, &remake->history->log.calls.at[i].wrote) {
            const uint64_t keys[] = {hash_and_str(file->digest, file->path), file->digest};
            for (size_t k = 0; k < COUNT_OF(keys); k++) {
                uint64_t *found = map_get(&wanted, keys[k]);
                if (found && !(*found)++)
                    map_put(chosen, i);
            }
        }
    }
    map_free(&wanted);
}

static void repeat_calls(const struct remake *remake, const struct map *chosen, bool links)
{
    for (size_t i = 0; i < remake->history->log.calls.len; i++) {
        const struct logged_call *call = &remake->history->log.calls.at[i];
        if (map_get(chosen, i) && (call->binary != NULL) == links && !repeat_call(remake, call) &&
            proc_interrupted())
            return;
    }
}

/* Gives nothing if no member has a successor. */
static void replace_members(const struct remake *remake, const struct mapping *file,
                            struct buf *archive)
{
    struct cursor rest = cursor_over(file->data, file->len);
    struct archive_walk walk;
    struct archive_member member;
    if (!archive_walk_begin(&walk, file->data, file->len) || walk.thin)
        return;
    while (archive_walk_next(&walk, &member)) {
        const struct path successor = successor_path(remake, hash_bytes(member.data, member.len));
        struct buf object = {0};
        if (fs_read(successor.s, SIZE_MAX / 8, &object, NULL) &&
            hash_bytes(object.data, object.len) != hash_bytes(member.data, member.len))
            archive_replace(&rest, &member, &object, archive);
        buf_free(&object);
    }
    if (archive->len)
        buf_add(archive, rest.at, cursor_left(&rest));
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

static bool rewrite_archive(const struct remake *remake, const char *path)
{
    const struct path draft = path_of("%s/draft.a", remake->session->dir.s);
    struct mapping file;
    struct buf archive = {0};
    if (fs_map(path, &file, NULL))
        replace_members(remake, &file, &archive);
    fs_unmap(&file);
    bool ok = archive.len && fs_write(draft.s, &archive, 0, NULL);
    buf_clear(&archive);
    if (ok)
        ok = refresh_index(draft.s);
    if (ok)
        ok = fs_read(draft.s, SIZE_MAX / 8, &archive, NULL);
    if (ok)
        ok = replace_like(path, &archive, path, NULL);
    buf_free(&archive);
    return ok;
}

/* Adds the files that a thin archive names, which lies at `path` but may be read from elsewhere. */
static void add_thin_members(const char *path, const char *content, struct strv *paths)
{
    struct mapping file;
    struct archive_walk walk;
    struct archive_member member;
    if (fs_map(content, &file, NULL) && archive_walk_begin(&walk, file.data, file.len) && walk.thin)
        while (archive_walk_next(&walk, &member))
            strv_add(paths, path_absolute(archive_member_path(path, &member).s).s);
    fs_unmap(&file);
}

static bool reindex_if_thin(const char *path)
{
    struct strv members = {0};
    struct stat info;
    add_thin_members(path, path, &members);
    const bool is_thin = members.len;
    strv_free(&members);
    if (!is_thin || stat(path, &info) != 0 || !refresh_index(path))
        return false;
    utimensat(AT_FDCWD, path, (struct timespec[]){info.st_atim, info.st_mtim}, 0);
    return true;
}

static bool renew_archive(const struct remake *remake, const char *path)
{
    const enum owner owner = owner_of(&remake->history->owned, path);
    if (owner == OWNER_NONE)
        return false;
    const bool renewed = rewrite_archive(remake, path);
    written_files made = {0};
    if (owner == OWNER_US && (renewed || reindex_if_thin(path)) && written_files_add(&made, path))
        log_append_made(remake->session->log.s, &made, NULL);
    written_files_free(&made);
    return renewed;
}

/* Such as a vendor's archive that the build has added to, which is never set aside. */
static bool renew_archives_in_place(const struct remake *remake, const struct strv *done)
{
    struct strv linked = {0};
    bool renewed = false;
    vec_each (call, &remake->history->log.calls)
        if (call->binary && *call->dir)
            outputs_linked_by(call, &linked);
    vec_each (path, &linked)
        if (!strv_has(done, *path) && file_is_archive(*path))
            renewed |= renew_archive(remake, *path);
    strv_free(&linked);
    return renewed;
}

static bool is_binary(const struct remake *remake, const char *path)
{
    vec_each (call, &remake->history->log.calls)
        if (call->binary && str_eq(call->binary, path))
            return true;
    return false;
}

/* Adds what the last link of this file took, if that is set aside too. */
static void add_inputs(const struct remake *remake, const char *path, struct strv *paths)
{
    const struct logged_call *last = NULL;
    vec_each (call, &remake->history->log.calls)
        if (call->wrote.len && str_eq(call->wrote.at->path, path))
            last = call;
    if (last)
        vec_each (input, &last->inputs)
            if (path_below(*input, remake->aside->root.s) &&
                fs_exists(aside_path(remake->aside, *input).s) && !strv_has(paths, *input))
                strv_add(paths, *input);
}

bool remake_files(const struct remake *remake, const struct strv *asked)
{
    struct strv all = {0}, *paths = &all;
    strv_extend(paths, asked->at);
    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->at[i];
        add_inputs(remake, path, paths);
        if (path_below(path, remake->aside->root.s))
            add_thin_members(path, aside_path(remake->aside, path).s, paths);
    }
    struct map chosen = {0};
    choose_calls(remake, paths, &chosen);
    repeat_calls(remake, &chosen, false);
    vec_each (path, paths)
        if (!is_binary(remake, *path))
            aside_put_back(remake->aside, *path, NULL);
    vec_each (path, paths)
        if (file_is_archive(*path))
            renew_archive(remake, *path);
    const bool in_place = renew_archives_in_place(remake, paths);
    repeat_calls(remake, &chosen, true);
    vec_each (path, paths)
        aside_put_back(remake->aside, *path, NULL);
    map_free(&chosen);
    strv_free(&all);
    return in_place;
}
