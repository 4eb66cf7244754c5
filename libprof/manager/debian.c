/* dpkg-buildpackage has no folder for drop-ins, but its configuration can replace debian/rules. */
#include <string.h>

#include "base/fs.h"
#include "manager/packager.h"

#define RULES_FILE "/etc/dpkg/profctl-rules"

static bool list_dropins(const char *root, struct dropins *files, prof_error *err)
{
    const struct path rules = path_of("%s" RULES_FILE, root ? root : "");
    /* A root with a dpkg of its own is a chroot, and is read from within. */
    const bool chroot = root && fs_exists(path_of("%s/usr/bin/dpkg", root).s);
    const char *named = chroot ? RULES_FILE : rules.s;
    if (strpbrk(named, " \t\n"))
        return fail(err, "%s: dpkg-buildpackage cannot run a path with a space in it", named);
    dropins_add_template(files, rules.s, DROPIN_PROGRAM, "debian/profctl-rules.in");
    dropins_add_text(files, path_of("%s/buildpackage.conf", path_dir(rules.s).s).s,
                     DROPIN_FIRST_LINES, path_of("rules-file=%s\n", named).s);
    return true;
}

static void edit_command(struct strv *argv, char *const *recorded)
{
    strv_extend(argv, recorded);
    strv_add_all(argv, "--pre-clean", "--no-sign");
}

static bool replay(const struct replay *replay, prof_error *err)
{
    return packager_replay(replay, edit_command, err);
}

const struct manager debian_manager = {"debian", .list_dropins = list_dropins, .replay = replay};
