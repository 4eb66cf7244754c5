#include "record/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "base/strv.h"

/* The length of a folder's name before a version such as -1.2 or _v3.0rc1, or all of it. */
static size_t length_before_version(const char *name, size_t len)
{
    for (size_t start = 0; start < len; start++) {
        const bool separated = name[start] == '-' || name[start] == '_';
        if (start && !separated)
            continue;
        const char *at = name + start + separated;
        at += *at == 'v';
        const size_t digits = strspn(at, "0123456789");
        if (digits && at[digits] == '.' && isdigit((unsigned char)at[digits + 1]))
            return start;
    }
    return len;
}

struct path without_versions(const char *path)
{
    struct path result = path_of("%s", path);
    char *to = result.s;
    const char *from = result.s;
    for (const char *slash; (slash = strchr(from, '/')); from = slash + 1) {
        const size_t kept = length_before_version(from, (size_t)(slash - from));
        to = (char *)memmove(to, from, kept) + kept;
        *to++ = '/';
    }
    memmove(to, from, strlen(from) + 1);
    return result;
}

/* The part of `path` below the nearest folder that it shares with `root`, and that one's depth. */
static const char *below_shared_folder(const char *root, const char *path, unsigned *depth)
{
    struct path shared = path_of("%s", root);
    while (!path_below(path, shared.s) && strlen(shared.s) > 1)
        shared = path_dir(shared.s);
    *depth = 0;
    for (const char *at = shared.s; *at; at++)
        *depth += *at == '/' && at[1];
    const char *rest = path_below(path, shared.s);
    return rest ? rest : path;
}

/* Far from the root, the folders of a path may name a user, so only its base name is told. */
struct path source_name(const char *root, const char *spelling, uint64_t *key)
{
    unsigned depth;
    const struct path absolute = path_absolute(spelling);
    const char *relative = below_shared_folder(root, absolute.s, &depth);
    *key = hash_str(without_versions(relative).s);
    return path_of("%s",
                   depth >= 2 || path_below(absolute.s, root) ? relative : path_base(relative));
}

struct path spelling_portable(const char *root, const char *spelling)
{
    if (spelling[0] != '/' && !str_starts(spelling, "../../"))
        return path_of("%s", spelling);
    uint64_t unused;
    const struct path tail = path_of("/%s", source_name(root, spelling, &unused).s);
    return path_of("^/%s", str_ends(spelling, tail.s) ? tail.s + 1 : path_base(spelling));
}

static bool starts_component(const char *path, size_t at)
{
    return at == 0 || path[at - 1] == '/';
}

struct path spelling_predict(const char *known_then, const char *known_now, const char *other_then)
{
    /* What precedes the shared ending is what has changed. */
    size_t then = strlen(known_then), now = strlen(known_now);
    for (size_t i = then, j = now; i && j && known_then[i - 1] == known_now[j - 1];) {
        i--, j--;
        if (starts_component(known_then, i) && starts_component(known_now, j))
            then = i, now = j;
    }
    if (strncmp(other_then, known_then, then) != 0)
        return path_of("%s", other_then);
    return path_of("%.*s%s", (int)now, known_now, other_then + then);
}
