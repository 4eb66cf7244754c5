/* makepkg sources every file in its library's folders. */
#include <string.h>

#include "manager/packager.h"

static bool list_dropins(const struct store *store, const char *root, struct dropins *files,
                         prof_error *err)
{
    /* Last by name, so that the wrapper goes ahead of ccache and distcc. */
    const struct path file =
        path_of("%s/usr/share/makepkg/buildenv/zz-profctl.sh", root ? root : "");
    return dropins_add_template(files, file.s, DROPIN_FILE, "makepkg/profctl.sh.in", store, err);
}

/* Drops -i and --install: the new package is only built. */
static struct path without_install(const char *arg)
{
    if (str_matches(arg, "--ins*"))
        return (struct path){""};
    struct path kept = path_of("%s", arg);
    if (arg[0] != '-' || arg[1] == '-')
        return kept;
    /* What follows -p is a file's name. */
    char *letter = kept.s + strcspn(kept.s, "ip");
    if (*letter == 'i')
        memmove(letter, letter + 1, strlen(letter));
    return str_eq(kept.s, "-") ? (struct path){""} : kept;
}

static bool replay(const struct replay *replay, prof_error *err)
{
    return packager_replay(replay, without_install,
                           (const char *[]){"--force", "--noconfirm", "--nosign", NULL}, err);
}

const struct manager makepkg_manager = {"makepkg", .list_dropins = list_dropins, .replay = replay};
