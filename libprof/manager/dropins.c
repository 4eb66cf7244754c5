#include "manager/dropins.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "report/escape.h"

enum { MAX_FILE_BYTES = 16 << 20 };

/* Our text ends in the second line; in a file that we share, it begins with the first. */
#define OPENING "# Added by 'profctl hooks install':\n"
#define CLOSING "# End of profctl's lines. New folders and files on this path: "

void dropins_add_text(struct dropins *dropins, const char *path, enum dropin_kind kind,
                      const char *text)
{
    struct dropin *file = vec_push(&dropins->files);
    if (file) {
        *file = (struct dropin){.path = strdup(path), .kind = kind};
        buf_add_str(&file->content, text);
    }
    if (!file || !file->path || file->content.failed)
        fail_memory(&dropins->error);
}

/* Gives the rest of the text. */
static const char *expand_one(const char *text, const char *store, struct buf *out)
{
    const size_t plain = strcspn(text, "@");
    buf_add(out, text, plain);
    if (plain)
        return text + plain;
    const struct {
        const char *name;
        struct path value;
    } paths[] = {{"PROFCTL", path_real("/proc/self/exe")},
                 {"PRIVATE", path_dir(path_private("profctl-cc").s)},
                 {"STORE", path_of("%s", store)}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *after_bare = str_after(text, path_of("@%s@", paths[i].name).s);
        const char *after_quoted = str_after(text, path_of("@'%s'@", paths[i].name).s);
        if (after_bare)
            buf_add_str(out, paths[i].value.s);
        if (after_quoted)
            escape_shell(out, paths[i].value.s);
        if (after_bare || after_quoted)
            return after_bare ? after_bare : after_quoted;
    }
    buf_add(out, text, 1);
    return text + 1;
}

void dropins_add_template(struct dropins *dropins, const char *path, enum dropin_kind kind,
                          const char *template)
{
    struct buf text = {0}, expanded = {0};
    fs_read(path_private(template).s, MAX_FILE_BYTES, &text, &dropins->error);
    for (const char *at = buf_str(&text); *at;)
        at = expand_one(at, dropins->store, &expanded);
    if (expanded.failed)
        fail_memory(&dropins->error);
    dropins_add_text(dropins, path, kind, buf_str(&expanded));
    buf_free(&text);
    buf_free(&expanded);
}

/* A file as it is on disk, taken apart. */
struct found {
    struct buf others; /* the text that is not ours */
    bool exists, has_ours;
    uint64_t created; /* how many of the last parts of its path are there only for its sake */
};

static bool inspect(const struct dropin *file, struct found *found, prof_error *err)
{
    struct buf text = {0};
    *found = (struct found){.exists = fs_exists(file->path)};
    const bool ok = !found->exists || fs_read(file->path, MAX_FILE_BYTES, &text, err);
    const char *all = buf_str(&text);
    const char *start = file->kind >= DROPIN_LINES ? strstr(all, OPENING) : all;
    const char *closing = start ? strstr(start, CLOSING) : NULL;
    found->has_ours = closing;
    if (closing) {
        const char *end = closing + strcspn(closing, "\n");
        found->created = strtoull(closing + strlen(CLOSING), NULL, 10);
        buf_add(&found->others, all, (size_t)(start - all));
        all = end + (*end != '\0');
    }
    buf_add_str(&found->others, all);
    buf_free(&text);
    return ok;
}

/* The user's file keeps its mode and its owner, and a link to it stays a link. */
static bool replace(const struct dropin *file, const struct buf *content, prof_error *err)
{
    const struct path real = path_real(file->path);
    struct stat before = {.st_mode = file->kind == DROPIN_PROGRAM ? 0755 : 0644};
    const bool shared = file->kind >= DROPIN_LINES && stat(real.s, &before) == 0;
    if (!fs_write(real.s, content, FS_DURABLE, err))
        return false;
    if (chmod(real.s, before.st_mode & 07777) != 0)
        return fail_errno(err, file->path);
    return !shared || chown(real.s, before.st_uid, before.st_gid) == 0 || errno == EPERM ||
           fail_errno(err, file->path);
}

static bool install(const struct dropin *file, prof_error *err)
{
    struct found found;
    struct buf text = {0};
    bool ok = inspect(file, &found, err);
    if (ok && file->kind < DROPIN_LINES && found.exists && !found.has_ours)
        ok = fail(err, "%s: this file is not profctl's; move it away first", file->path);
    for (struct path part = path_of("%s", file->path); !fs_exists(part.s) && strlen(part.s) > 1;
         part = path_dir(part.s))
        found.created++;
    /* Ours go last, unless that would join them to an unfinished line. */
    const bool ours_last =
        file->kind != DROPIN_FIRST_LINES && str_ends(buf_str(&found.others), "\n");
    buf_printf(&text, "%s%s%s" CLOSING "%u\n%s", ours_last ? buf_str(&found.others) : "",
               file->kind >= DROPIN_LINES ? OPENING : "", buf_str(&file->content),
               (unsigned)found.created, ours_last ? "" : buf_str(&found.others));
    text.failed |= found.others.failed;
    if (ok)
        ok = fs_make_dirs(path_dir(file->path).s, 0755, err);
    if (ok)
        ok = replace(file, &text, err);
    buf_free(&text);
    buf_free(&found.others);
    return ok;
}

bool dropins_install(const struct dropins *dropins, prof_error *err)
{
    vec_each (file, &dropins->files)
        if (!install(file, err))
            return false;
    return true;
}

static bool remove_file(const struct dropin *file, uint64_t created, prof_error *err)
{
    if (unlink(file->path) != 0)
        return fail_errno(err, file->path);
    for (struct path dir = path_dir(file->path); created > 1 && rmdir(dir.s) == 0; created--)
        dir = path_dir(dir.s);
    return true;
}

/* Backwards, so that a folder is empty by the time that its first file goes. */
bool dropins_remove(const struct dropins *dropins, size_t *removed, prof_error *err)
{
    bool ok = true;
    *removed = 0;
    for (size_t i = dropins->files.len; ok && i--;) {
        const struct dropin *file = &dropins->files.at[i];
        struct found found;
        ok = inspect(file, &found, err);
        if (ok && found.has_ours) {
            const bool stays = file->kind >= DROPIN_LINES && (found.others.len || !found.created);
            ok = stays ? replace(file, &found.others, err) : remove_file(file, found.created, err);
            ++*removed;
        }
        buf_free(&found.others);
    }
    return ok;
}

void dropins_clear(struct dropins *dropins)
{
    vec_each (file, &dropins->files) {
        free(file->path);
        buf_free(&file->content);
    }
    vec_free(&dropins->files);
}
