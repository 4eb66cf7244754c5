/* makepkg sources every file in its library's folders. */
#include <string.h>

#include "manager/packager.h"

static bool list_dropins(const char *root, struct dropins *files, prof_error *err)
{
    (void)err;
    /* Last by name, so that the wrapper goes ahead of ccache and distcc. */
    const struct path file =
        path_of("%s/usr/share/makepkg/buildenv/zz-profctl.sh", root ? root : "");
    dropins_add_template(files, file.s, DROPIN_FILE, "makepkg/profctl.sh.in");
    return true;
}

/* Drops -i and --install: the new package is only built. What follows -p is a file's name. */
static void edit_command(struct strv *argv, char *const *recorded)
{
    for (; recorded && *recorded; recorded++) {
        const char *letter = *recorded + strcspn(*recorded, "ip");
        if (str_matches(*recorded, "-[!-]?*") && *letter == 'i')
            strv_addf(argv, "%.*s%s", (int)(letter - *recorded), *recorded, letter + 1);
        else if (!str_matches(*recorded, "-i --ins*"))
            strv_add(argv, *recorded);
    }
    strv_add_all(argv, "--force", "--noconfirm", "--nosign");
}

static bool replay(const struct replay *replay, prof_error *err)
{
    return packager_replay(replay, edit_command, err);
}

const struct manager makepkg_manager = {"makepkg", .list_dropins = list_dropins, .replay = replay};
