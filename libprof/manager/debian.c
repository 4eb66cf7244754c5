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

/* Where the options end. From dpkg 1.22 on, a source package or a folder may follow them. */
static char *const *find_operand(char *const *word)
{
    for (word++; *word && **word == '-' && !str_eq(*word, "--"); word++)
        if (word[1] && str_matches(*word, "-[atT] --admindir --host-arch --host-type --target-arch "
                                          "--target-type --target --rules-target"))
            word++;
    return word;
}

static const char *source_package(char *const *command)
{
    for (char *const *word = find_operand(command); *word; word++)
        if (str_ends(*word, ".dsc"))
            return *word;
    return NULL;
}

/* The old objects must go. A folder that was named is the recorded one, so it is not named again.
 */
static void edit_command(struct strv *argv, char *const *recorded)
{
    bool kept_objects = false, has_type = false;
    for (char *const *word = recorded, *const *end = find_operand(recorded); word < end; word++) {
        kept_objects |= str_matches(*word, "-nc --no-pre-clean");
        has_type |= str_matches(*word, "-[bBASGgF] --build=*");
        strv_add(argv, *word);
    }
    if (kept_objects && !has_type)
        strv_add(argv, "-b"); /* as -nc had implied */
    strv_add_all(argv, "--pre-clean", "--no-sign", source_package(recorded));
}

/* dpkg unpacks a source package into a folder beside it, and removes that afterwards. */
static bool replay(const struct replay *replay, prof_error *err)
{
    struct strv command = recipe_values(&replay->package->recipe, "arg");
    const char *dir = recipe_value(&replay->package->recipe, "dir");
    const bool unpacks = dir && command.len && source_package(command.at);
    strv_free(&command);
    return packager_replay(replay, unpacks ? path_dir(dir).s : dir, edit_command, err);
}

const struct manager debian_manager = {"debian", .list_dropins = list_dropins, .replay = replay};
