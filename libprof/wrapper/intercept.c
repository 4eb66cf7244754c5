#include "wrapper/intercept.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/vec.h"
#include "catch/protocol.h"
#include "toolchain/registry/registry.h"
#include "wrapper/catcher.h"

bool is_launcher_name(const char *name)
{
    return program_role(name) == ROLE_LAUNCHER;
}

bool is_linker_name(const char *name)
{
    return program_role(name) == ROLE_LINKER;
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

static void list_programs(const char *search_path, struct strv *names)
{
    struct strv dirs = {0};
    strv_split(&dirs, search_path, ":");
    vec_each (dir, &dirs) {
        struct strv entries = {0};
        fs_list(*dir, &entries, NULL);
        vec_each (entry, &entries)
            if ((is_wrapped(*entry) || is_linker_name(*entry)) &&
                *path_find_program(path_of("%s/%s", *dir, *entry).s).s)
                strv_add(names, *entry);
        strv_free(&entries);
    }
    names->failed |= dirs.failed;
    strv_sort_unique(names);
    strv_free(&dirs);
}

static bool make_links(const char *dir, const struct strv *names, prof_error *err)
{
    const struct path wrapper = path_private("profctl-cc");
    if (access(wrapper.s, X_OK) != 0)
        return fail_errno(err, wrapper.s);
    bool ok = names->failed ? fail_memory(err) : fs_make_dirs(dir, 0755, err);
    for (size_t i = 0; ok && i < names->len; i++)
        ok = make_link(wrapper.s, path_of("%s/%s", dir, names->at[i]).s, err);
    return ok;
}

static struct path find_on(const char *search_path, const char *name)
{
    struct path found = {""};
    for (const char *at = search_path; *at && !*found.s; at += strspn(at, ":")) {
        const int len = (int)strcspn(at, ":");
        found = path_find_program(path_of("%.*s/%s", len, at, name).s);
        at += len;
    }
    return found;
}

/*
 * Adds to `dirs` a lasting folder of links, for the wanted programs that the catcher does not
 * serve. Each set of names has its own, so that none ever changes.
 */
static bool add_link_folder(const struct session *session, const char *search_path,
                            const struct strv *programs, bool (*wanted)(const char *),
                            struct buf *dirs, prof_error *err)
{
    struct strv names = {0};
    uint64_t hash = hash_str(path_private("profctl-cc").s);
    vec_each (name, programs) {
        if (wanted(*name) && !catcher_serves(session, find_on(search_path, *name).s)) {
            strv_add(&names, *name);
            hash = hash_and_str(hash, *name);
        }
    }
    if (!names.len)
        return !names.failed || fail_memory(err);
    const struct path dir = path_of("%s" LINKS_FOLDER "%016" PRIx64, session->cache_dir.s, hash);
    buf_printf(dirs, "%s:", dir.s);
    const bool ok = make_links(dir.s, &names, err);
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
        strstr(word, LINKS_FOLDER) || !*path_find_program(word).s ||
        catcher_serves(session, word)) {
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

static bool add_driver_variables(const struct session *session, const struct driver *driver,
                                 struct strv *env, prof_error *err)
{
    if (driver->ask_anew)
        strv_add(env, driver->ask_anew);
    for (const char *const *name = driver->named_by; *name; name++) {
        const char *value = getenv(*name);
        if (value && strchr(value, '/') &&
            !add_redirected(session, path_of("%s=", *name).s, INT_MAX, value, env, err))
            return false;
    }
    return true;
}

static bool add_path(const struct session *session, struct strv *env, prof_error *err)
{
    struct buf search_path = {0}, links = {0};
    struct strv programs = {0};
    intercept_plain_path(&search_path);
    const char *dirs = buf_str(&search_path);
    list_programs(dirs, &programs);
    const struct path spare = path_of("%s" CATCH_SPARE_LINKS, session->dir.s);
    bool ok = make_links(spare.s, &programs, err);
    if (ok)
        ok = add_link_folder(session, dirs, &programs, is_wrapped, &links, err);
    /* The linkers have a folder of their own, so that the compilers' is the same in every mode. */
    if (ok && session->mode == MODE_INSTRUMENT)
        ok = add_link_folder(session, dirs, &programs, is_linker_name, &links, err);
    /* These take over if the cache is emptied while the build runs. */
    if (!catcher_is_usable() && !strchr(spare.s, ':'))
        buf_printf(&links, "%s:", spare.s);
    strv_addf(env, "PATH=%s%s", buf_str(&links), dirs);
    env->failed |= search_path.failed || links.failed;
    strv_free(&programs);
    buf_free(&links);
    buf_free(&search_path);
    return ok;
}

/* These would store what our flags made under the plain command, or answer in the compiler's place.
 */
static void hold_caches(const struct session *session, struct strv *env)
{
    if (!getenv("CCACHE_DISABLE"))
        strv_add_all(env, "CCACHE_DISABLE=1", CCACHE_HELD_VARIABLE "=1");
    if (session->mode != MODE_INSTRUMENT && session->mode != MODE_OPTIMIZE)
        return;
    const char *scons = getenv("SCONSFLAGS") ? getenv("SCONSFLAGS") : "";
    if (!strstr(scons, "--cache-disable"))
        strv_addf(env, "SCONSFLAGS=%s%s--cache-disable", scons, *scons ? " " : "");
    strv_add(env, "PIP_NO_CACHE_DIR=1"); /* it keeps the wheels that it builds */
}

bool intercept_environment(const struct session *session, struct strv *env, prof_error *err)
{
    if (!add_path(session, env, err))
        return false;
    strv_addf(env, SESSION_VARIABLE "=%s", session->dir.s);
    if (catcher_is_usable())
        catcher_add_environment(env);
    hold_caches(session, env);
    registry_each (toolchain, toolchains)
        if (!add_driver_variables(session, toolchain->driver, env, err))
            return false;
    return !env->failed || fail_memory(err);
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
