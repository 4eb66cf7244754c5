/* dpkg-buildpackage has no folder for drop-ins, but its configuration can replace debian/rules. */
#include <string.h>

#include "base/fs.h"
#include "manager/packager.h"

#define RULES_FILE "/etc/dpkg/profctl-rules"

static bool list_dropins(const struct store *store, const char *root, struct dropins *files,
                         prof_error *err)
{
    const struct path rules = path_of("%s" RULES_FILE, root ? root : "");
    /* A root with a dpkg of its own is a chroot, and is read from within. */
    const bool chroot = root && fs_exists(path_of("%s/usr/bin/dpkg", root).s);
    const char *named = chroot ? RULES_FILE : rules.s;
    if (strpbrk(named, " \t\n"))
        return fail(err, "%s: dpkg-buildpackage cannot run a path with a space in it", named);
    if (!dropins_add_template(files, rules.s, DROPIN_PROGRAM, "debian/profctl-rules.in", store,
                              err) ||
        !dropins_add_text(files, path_of("%s/buildpackage.conf", path_dir(rules.s).s).s,
                          DROPIN_LINES, path_of("rules-file=%s\n", named).s, err))
        return false;
    files->files.at[files->files.len - 1].yields = true;
    return true;
}

static bool replay(const struct replay *replay, prof_error *err)
{
    return packager_replay(replay, NULL, (const char *[]){"--pre-clean", "--no-sign", NULL}, err);
}

const struct manager debian_manager = {"debian", .list_dropins = list_dropins, .replay = replay};
