#include "stage/leaks.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wrapper/intercept.h"

static size_t path_length(const char *text, const char *end)
{
    const char *at = text;
    while (at < end && (isalnum((unsigned char)*at) || strchr("/._+-", *at)))
        at++;
    return (size_t)(at - text);
}

/* The program that a link stands for; "" for the folder of links itself. */
static struct path real_program(const char *link)
{
    const char *program = intercept_unwrap(link);
    if (program == link || !*program)
        return (struct path){""};
    struct buf search_path = {0};
    struct strv dirs = {0};
    struct path found = path_of("%s", *program == '/' ? program : "");
    intercept_plain_path(&search_path);
    strv_split(&dirs, buf_str(&search_path), ":");
    for (size_t i = 0; i < dirs.len && !*found.s; i++)
        found = path_find_program(path_of("%s/%s", dirs.at[i], program).s);
    strv_free(&dirs);
    buf_free(&search_path);
    return *found.s ? found : path_of("%s", program);
}

/* Where the next path of a link begins, or NULL. `*mark` is where LINKS_FOLDER is in that. */
static const char *find_link(const struct session *session, const char *text, const char *end,
                             const char **mark)
{
    const char *const parents[] = {session->cache_dir.s, session->dir.s};
    for (*mark = text;
         (*mark = memmem(*mark, (size_t)(end - *mark), LINKS_FOLDER, strlen(LINKS_FOLDER)));
         ++*mark) {
        for (size_t i = 0; i < COUNT_OF(parents); i++) {
            const size_t len = strlen(parents[i]);
            if ((size_t)(*mark - text) >= len && memcmp(*mark - len, parents[i], len) == 0)
                return *mark - len;
        }
    }
    return NULL;
}

static void replace_links(const struct session *session, const char *at, const char *end,
                          struct buf *out)
{
    for (const char *link, *mark; (link = find_link(session, at, end, &mark));) {
        const size_t len = path_length(mark, end);
        const struct path program = real_program(path_of("%.*s", (int)len, mark).s);
        buf_add(out, at, (size_t)(link - at));
        buf_add_str(out, program.s);
        at = mark + len;
        at += !*program.s && at < end && *at == ':'; /* an entry of a recorded PATH */
    }
    buf_add(out, at, (size_t)(end - at));
}

/* In place, since fakeroot and hard links know a file by its inode. */
static bool overwrite(const char *path, const struct buf *text, prof_error *err)
{
    struct stat info;
    if (stat(path, &info) != 0 || chmod(path, info.st_mode | S_IWUSR) != 0)
        return fail_errno(err, path);
    const int fd = open(path, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC);
    const bool ok = (fd >= 0 && fs_write_all(fd, text->data, text->len)) || fail_errno(err, path);
    if (fd >= 0)
        close(fd);
    chmod(path, info.st_mode);
    utimensat(AT_FDCWD, path, (struct timespec[]){info.st_atim, info.st_mtim}, 0);
    return ok;
}

bool leaks_remove(const struct session *session, const char *path, const struct mapping *file,
                  const struct warner *warner, prof_error *err)
{
    const char *content = (const char *)file->data, *mark;
    if (!file->len || !find_link(session, content, content + file->len, &mark))
        return true;
    if (memchr(content, '\0', file->len)) {
        warn_to(warner,
                "%s holds a path of profctl's wrapper, which other machines lack; have the build "
                "record its compiler by name, or skip the package",
                path);
        return true;
    }
    struct buf text = {0};
    replace_links(session, content, content + file->len, &text);
    const bool ok = text.failed ? fail_memory(err) : overwrite(path, &text, err);
    buf_free(&text);
    return ok;
}
