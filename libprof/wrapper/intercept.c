#include "wrapper/intercept.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/vec.h"
#include "toolchain/registry/registry.h"

/* Below it, HASH/NAME stands for NAME on PATH, and HASH/at/DIR/NAME for /DIR/NAME. */
#define LINKS_FOLDER "/profctl-links/"

bool is_launcher_name(const char *name)
{
    return str_matches(name, "ccache sccache distcc icecc");
}

bool is_linker_name(const char *name)
{
    return str_matches(name,
                       "ld ld.bfd ld.gold ld.lld ld.lld-[0-9]* ld.mold *-ld *-ld.bfd *-ld.gold");
}

static bool is_wrapped(const char *name)
{
    return is_compiler_name(name) || is_launcher_name(name) || trace_wraps_tool(name);
}

const char *intercept_unwrap(const char *program)
{
    const char *folder = strstr(program, LINKS_FOLDER);
    const char *rest = folder ? strchr(folder + strlen(LINKS_FOLDER), '/') : NULL;
    if (!rest)
        return program;
    return str_starts(rest, "/at/") ? rest + strlen("/at") : rest + 1;
}

void intercept_plain_path(struct buf *path)
{
    const char *dirs = getenv("PATH");
    bool first = true;
    for (dirs = dirs ? dirs : "/usr/bin:/bin";; dirs++) {
        const size_t len = strcspn(dirs, ":");
        if (!memmem(dirs, len, LINKS_FOLDER, strlen(LINKS_FOLDER))) {
            buf_printf(path, "%s%.*s", first ? "" : ":", (int)len, dirs);
            first = false;
        }
        dirs += len;
        if (!*dirs)
            return;
    }
}

static bool make_link(const char *target, const char *link, prof_error *err)
{
    return symlink(target, link) == 0 || errno == EEXIST || fail_errno(err, link);
}

/* Adds a folder of links to `dirs`. Each set of names has its own, so that none ever changes. */
static bool add_link_folder(const char *parent, const char *search_path,
                            bool (*wanted)(const char *), struct buf *dirs, prof_error *err)
{
    const struct path wrapper = path_private("profctl-cc");
    if (access(wrapper.s, X_OK) != 0)
        return fail_errno(err, wrapper.s);
    struct strv searched = {0}, names = {0};
    strv_split(&searched, search_path, ":");
    vec_each (dir, &searched) {
        struct strv entries = {0};
        fs_list(*dir, &entries, NULL);
        vec_each (entry, &entries)
            if (wanted(*entry) && *path_find_program(path_of("%s/%s", *dir, *entry).s).s)
                strv_add(&names, *entry);
        strv_free(&entries);
    }
    strv_sort_unique(&names);
    uint64_t hash = hash_str(wrapper.s);
    vec_each (name, &names)
        hash = hash_and_str(hash, *name);
    const struct path dir = path_of("%s" LINKS_FOLDER "%016" PRIx64, parent, hash);
    buf_printf(dirs, "%s:", dir.s);
    bool ok = names.failed || searched.failed ? fail_memory(err) : fs_make_dirs(dir.s, 0755, err);
    for (size_t i = 0; ok && i < names.len; i++)
        ok = make_link(wrapper.s, path_of("%s/%s", dir.s, names.at[i]).s, err);
    strv_free(&searched);
    strv_free(&names);
    return ok;
}

/* CMake looks for a toolchain's other programs beside its compiler. */
static bool link_neighbours(const char *real_dir, const char *dir, prof_error *err)
{
    struct strv names = {0};
    bool ok = fs_list(real_dir, &names, err);
    vec_each (name, &names)
        if (ok && !is_wrapped(*name) &&
            str_matches(*name, "ar *-ar *-ar-[0-9]* *ranlib* nm *-nm *-nm-[0-9]* *strip *objcopy "
                               "*objdump *readelf *addr2line ld *-ld *scan-deps*"))
            ok =
                make_link(path_of("%s/%s", real_dir, *name).s, path_of("%s/%s", dir, *name).s, err);
    strv_free(&names);
    return ok;
}

static bool add_redirected_word(const struct session *session, const char *word, struct buf *out,
                                prof_error *err)
{
    if (!strchr(word, '/') || word[0] == '-' || !is_wrapped(path_base(word)) ||
        strstr(word, LINKS_FOLDER) || !*path_find_program(word).s) {
        buf_add_str(out, word);
        return true;
    }
    const struct path wrapper = path_private("profctl-cc");
    const struct path real =
        word[0] == '/' && !strstr(word, "/..") ? path_of("%s", word) : path_absolute(word);
    const struct path link = path_of("%s" LINKS_FOLDER "%016" PRIx64 "/at%s", session->cache_dir.s,
                                     hash_str(wrapper.s), real.s);
    buf_add_str(out, link.s);
    if (fs_exists(link.s))
        return true;
    if (!fs_make_dirs(path_dir(link.s).s, 0755, err) ||
        !link_neighbours(path_dir(real.s).s, path_dir(link.s).s, err))
        return false;
    return make_link(wrapper.s, link.s, err);
}

/* Adds `prefix` and the command, with each path of a compiler or launcher redirected. */
static bool add_redirected(const struct session *session, const char *prefix, int prefix_len,
                           const char *command, struct strv *list, prof_error *err)
{
    struct buf out = {0};
    bool ok = true;
    for (const char *at = command; ok && *at;) {
        const size_t len = strcspn(at, " "), blanks = strspn(at + len, " ");
        ok = add_redirected_word(session, path_of("%.*s", (int)len, at).s, &out, err);
        buf_add(&out, at + len, blanks);
        at += len + blanks;
    }
    strv_addf(list, "%.*s%s", prefix_len, prefix, buf_str(&out));
    list->failed |= out.failed;
    buf_free(&out);
    return ok;
}

bool intercept_environment(const struct session *session, struct strv *env, prof_error *err)
{
    struct buf search_path = {0}, links = {0};
    intercept_plain_path(&search_path);
    const char *cache = session->cache_dir.s, *dirs = buf_str(&search_path);
    bool ok = add_link_folder(cache, dirs, is_wrapped, &links, err);
    /* These take over if the cache is emptied while the build runs. */
    if (ok && !strchr(session->dir.s, ':'))
        ok = add_link_folder(session->dir.s, dirs, is_wrapped, &links, err);
    /* The linkers have a folder of their own, so that the compilers' is the same in every mode. */
    if (ok && session->mode == MODE_INSTRUMENT)
        ok = add_link_folder(cache, dirs, is_linker_name, &links, err);
    strv_addf(env, "PATH=%s%s", buf_str(&links), dirs);
    strv_addf(env, SESSION_VARIABLE "=%s", session->dir.s);
    if (!getenv("CCACHE_DISABLE"))
        strv_add_all(env, "CCACHE_DISABLE=1", CCACHE_HELD_VARIABLE "=1");
    static const char *const variables[] = {"CC", "CXX"};
    for (size_t i = 0; ok && i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && strchr(value, '/'))
            ok = add_redirected(session, path_of("%s=", variables[i]).s, INT_MAX, value, env, err);
    }
    if (ok && (search_path.failed || links.failed || env->failed))
        ok = fail_memory(err);
    buf_free(&links);
    buf_free(&search_path);
    return ok;
}

struct path intercept_program(const struct strv *env, const char *program)
{
    vec_each (change, env) {
        const char *dirs = str_after(*change, "PATH=");
        const struct path link =
            path_of("%.*s/%s", dirs ? (int)strcspn(dirs, ":") : 0, dirs ? dirs : "", program);
        if (dirs && !strchr(program, '/') && fs_exists(link.s))
            return link;
    }
    return path_of("%s", program);
}

/* What a packaging tool needs in order to build a second time, and to let the wrapper through. */
static void add_tool_options(const char *program, struct strv *command)
{
    if (str_eq(path_base(program), "makepkg"))
        strv_add(command, "--force");
    else if (str_eq(path_base(program), "debuild"))
        strv_add_all(command, "--preserve-envvar=PATH", "--preserve-envvar=PROFCTL_*",
                     "--preserve-envvar=CCACHE_DISABLE");
}

bool intercept_command(const struct session *session, char *const *argv, struct strv *redirected,
                       prof_error *err)
{
    bool ok = true;
    for (char *const *arg = argv; ok && *arg; arg++) {
        const char *value = str_matches(*arg, "CC=* CXX=* LD=* -DCMAKE_C*_COMPILER*=*")
                                ? strchr(*arg, '=') + 1
                            : arg == argv && !strchr(*arg, ' ') ? *arg
                                                                : NULL;
        if (value)
            ok = add_redirected(session, *arg, (int)(value - *arg), value, redirected, err);
        else
            strv_add(redirected, *arg);
        if (arg == argv)
            add_tool_options(*arg, redirected);
    }
    return ok && (!redirected->failed || fail_memory(err));
}
