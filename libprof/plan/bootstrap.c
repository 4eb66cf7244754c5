#include "plan/bootstrap.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/proc.h"
#include "base/vec.h"

enum { MAX_CONTENTS_SIZE = 1 << 26 };

static const struct one_stage_switch {
    const char *manager, *variable, *word;
} switches[] = {
    {"portage", "EXTRA_ECONF", "--disable-bootstrap"},
    {"debian", "DEB_BUILD_OPTIONS", "nostrap"},
};

static const struct one_stage_switch *switch_of(const char *manager)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (str_eq(switches[i].manager, manager))
            return &switches[i];
    return NULL;
}

void bootstrap_add_environment(const char *manager, struct strv *env)
{
    const struct one_stage_switch *known = switch_of(manager);
    const char *value = known ? getenv(known->variable) : NULL;
    if (known && !value)
        strv_addf(env, "%s=%s", known->variable, known->word);
    else if (known && !strstr(value, known->word))
        strv_addf(env, "%s=%s %s", known->variable, value, known->word);
}

/* "12.2.0" of "1:12.2.0-14" and of "12.2.0_p20230121-r1". */
static struct path release_of(const char *version)
{
    const char *epoch_end = strchr(version, ':');
    version = epoch_end ? epoch_end + 1 : version;
    return path_of("%.*s", (int)strspn(version, "0123456789."), version);
}

/* Empty for a compiler that does not tell. */
static struct path release_in_use(const char *compiler)
{
    struct strv argv = {0};
    struct buf answer = {0};
    strv_split(&argv, compiler, " \t");
    strv_add(&argv, "-dumpfullversion");
    if (argv.failed || !proc_output(argv.at, &answer, NULL))
        buf_clear(&answer);
    const struct path release = release_of(buf_str(&answer));
    buf_free(&answer);
    strv_free(&argv);
    return release;
}

static const char *entry_value(char *const *recipe, const char *prefix)
{
    for (; recipe && *recipe; recipe++)
        if (str_starts(*recipe, prefix))
            return *recipe + strlen(prefix);
    return NULL;
}

/* The list of files of the installed revision of this release, in Portage's database; or "". */
static struct path find_contents(const char *category_dir, const char *name)
{
    struct strv entries = {0};
    struct path found = {""};
    fs_list(category_dir, &entries, NULL);
    vec_each (entry, &entries)
        if (str_matches(*entry, path_of("%s %s[-_]*", name, name).s))
            found = path_of("%s/%s/CONTENTS", category_dir, *entry);
    strv_free(&entries);
    return found;
}

/* Lines are "obj PATH MD5 TIME" and "sym PATH -> TARGET TIME". Each name gets a NUL after it. */
static void list_files(char *contents, const char *root, struct buf *names)
{
    for (char *line; (line = strsep(&contents, "\n"));) {
        char *end = str_starts(line, "sym /") ? strstr(line, " -> ") : NULL;
        for (int field = 0; field < 2 && str_starts(line, "obj /"); field++)
            if ((end = strrchr(line, ' ')) > line + strlen("obj "))
                *end = '\0';
        struct stat info;
        if (!end || end < line + strlen("obj /"))
            continue;
        *end = '\0';
        const char *name = line + strlen("obj /");
        if (lstat(path_of("%s/%s", root, name).s, &info) == 0)
            buf_add_cstr(names, name);
    }
}

static bool pack_files(const struct buf *names, const char *root, const char *archive,
                       prof_error *err)
{
    const struct path list = path_of("%s.tmp-list", archive), packed = path_of("%s.tmp", archive);
    const char *const argv[] = {"tar", "-czf", packed.s, "-C", root, "--null", "-T", list.s, NULL};
    bool ok = fs_write(list.s, names, 0, err);
    if (ok)
        ok = proc_output((char *const *)argv, NULL, err);
    if (ok && rename(packed.s, archive) != 0)
        ok = fail_errno(err, archive);
    remove(list.s);
    remove(packed.s);
    return ok;
}

static bool archive_files(const char *contents_path, const char *root, const char *archive,
                          prof_error *err)
{
    struct buf contents = {0}, names = {0};
    bool ok = fs_read(contents_path, MAX_CONTENTS_SIZE, &contents, err);
    if (ok)
        list_files(contents.data, root, &names);
    if (ok && !names.len)
        ok = fail(err, "%s lists no installed file", contents_path);
    if (ok)
        ok = pack_files(&names, root, archive, err);
    buf_free(&contents);
    buf_free(&names);
    return ok;
}

/* Only the first archive of a release is of the bootstrapped compiler, so it is never replaced. */
static bool keep_installed(const struct store *store, const struct bootstrap_request *request,
                           const char *release, prof_error *err)
{
    const char *entry = entry_value(request->recipe, "vdb=");
    const char *root = entry_value(request->recipe, "env=ROOT=");
    /* Only a build that Portage is about to merge has an entry. */
    if (!entry)
        return true;
    const char *base = path_base(request->package);
    const struct path name = path_of("%.*s-%s", (int)strcspn(base, ":"), base, release);
    const struct path archive = path_of("%s/fallback/%s.tar.gz", store->dir.s, name.s);
    const struct path contents = find_contents(path_dir(entry).s, name.s);
    if (!*contents.s)
        return fail(err, "%s is not installed yet, so it is bootstrapped; then build it again",
                    name.s);
    if (fs_exists(archive.s))
        return true;
    if (!store_create(store, err))
        return false;
    if (!fs_make_dirs(path_dir(archive.s).s, 0755, err))
        return false;
    return archive_files(contents.s, root ? root : "/", archive.s, err) ||
           fail_in(err, "cannot keep the installed compiler");
}

bool bootstrap_allow_one_stage(const struct store *store, const struct bootstrap_request *request,
                               prof_error *err)
{
    if (!switch_of(request->manager))
        return fail(err, "its %s recipe cannot be told to build one stage", request->manager);
    const struct path release = release_of(request->version);
    const struct path in_use = release_in_use(request->compiler);
    if (!*in_use.s || !str_eq(release.s, in_use.s))
        return fail(
            err, "the compiler in use is %s, so %s is bootstrapped; select it, and build it again",
            *in_use.s ? in_use.s : "another", release.s);
    return keep_installed(store, request, release.s, err);
}
