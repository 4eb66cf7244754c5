#include "base/path.h"

#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/strv.h"

struct path path_of(const char *format, ...)
{
    struct path path;
    va_list args;
    va_start(args, format);
    vsnprintf(path.s, sizeof path.s, format, args);
    va_end(args);
    return path;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct path path_dir(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return path_of(".");
    return path_of("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

const char *path_suffix(const char *path)
{
    const char *base = path_base(path), *dot = strrchr(base, '.');
    return dot && dot != base ? dot : base + strlen(base);
}

struct path path_without_suffix(const char *path)
{
    return path_of("%.*s", (int)(path_suffix(path) - path), path);
}

struct path path_absolute(const char *path)
{
    struct path result;
    const char *base = path_base(path);
    if (str_eq(path, "/") || strlen(path) >= PATH_MAX)
        return path_of("%s", path);
    if (str_eq(path, ".") || !*path)
        return getcwd(result.s, sizeof result.s) ? result : path_of("/");
    result = path_real(path_dir(path).s);
    if (!*base || str_eq(base, "."))
        return result;
    if (str_eq(base, ".."))
        return path_dir(result.s);
    return path_of("%s/%s", str_eq(result.s, "/") ? "" : result.s, base);
}

struct path path_real(const char *path)
{
    struct path result;
    return realpath(path, result.s) ? result : path_absolute(path);
}

const char *path_below(const char *path, const char *dir)
{
    const char *rest = str_after(path, str_eq(dir, "/") ? "" : dir);
    return rest && *rest == '/' ? rest + 1 : NULL;
}

static bool is_program(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

struct path path_find_program(const char *name)
{
    if (strchr(name, '/'))
        return path_of("%s", is_program(name) ? name : "");
    const char *dirs = getenv("PATH");
    for (dirs = dirs ? dirs : "/usr/bin:/bin";; dirs++) {
        const int len = (int)strcspn(dirs, ":");
        const struct path candidate = path_of("%.*s/%s", len ? len : 1, len ? dirs : ".", name);
        if (is_program(candidate.s))
            return candidate;
        dirs += len;
        if (!*dirs)
            return (struct path){""};
    }
}

struct path path_in_home(const char *variable, const char *fallback, const char *name)
{
    const char *dir = getenv(variable), *home = getenv("HOME");
    if (dir && *dir == '/')
        return path_of("%s/%s", dir, name);
    if (!home || *home != '/') {
        const struct passwd *user = getpwuid(geteuid());
        home = user ? user->pw_dir : NULL;
    }
    return home ? path_of("%s/%s/%s", home, fallback, name) : (struct path){""};
}

struct path path_private(const char *name)
{
    struct path self;
    if (!realpath("/proc/self/exe", self.s)) /* a chroot may have no /proc */
        self = path_real((const char *)getauxval(AT_EXECFN));
    const struct path dir = path_dir(self.s);
    if (str_ends(dir.s, "/lib/profctl"))
        return path_of("%s/%s", dir.s, name);
    const struct path prefix = path_dir(dir.s);
    return path_of("%s/lib/profctl/%s", str_eq(prefix.s, "/") ? "" : prefix.s, name);
}
