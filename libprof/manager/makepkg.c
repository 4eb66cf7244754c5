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

/*
 * The shortcuts of one call, such as an AUR helper's: to reuse sources, to install, and to enter
 * the folder that is now the recorded one. Long options may be abbreviated.
 */
static const char dropped_letters[] = "eiD";
static const char dropped_options[] = "--noe* --nopre* --ins* --di*";

/* Each of these two gives how many further words belong to the option. */
static size_t add_long_option(struct strv *argv, char *const *word)
{
    const bool has_value =
        word[1] &&
        str_matches(*word, "--di --dir --co --con --conf --confi --config --k --ke --key");
    if (!str_matches(*word, dropped_options))
        strv_add_all(argv, *word, has_value ? word[1] : NULL);
    return has_value;
}

static size_t add_letters(struct strv *argv, char *const *word)
{
    for (const char *letter = *word + 1; *letter; letter++) {
        if (!strchr(dropped_letters, *letter))
            strv_addf(argv, "-%c", *letter);
        if (*letter == 'p')
            strv_add_all(argv, letter[1] ? letter + 1 : word[1]);
        if (*letter == 'p' || *letter == 'D')
            return !letter[1] && word[1];
    }
    return 0;
}

/* --holdver keeps a package from version control at the version that was trained. */
static void edit_command(struct strv *argv, char *const *recorded)
{
    strv_add_all(argv, *recorded, "--force", "--holdver");
    for (char *const *word = recorded + 1; *word; word++) {
        if (str_eq(*word, "--"))
            continue;
        word +=
            str_matches(*word, "-[!-]*") ? add_letters(argv, word) : add_long_option(argv, word);
    }
    strv_add_all(argv, "--noconfirm", "--nosign");
}

static bool replay(const struct replay *replay, prof_error *err)
{
    return packager_replay(replay, recipe_value(&replay->package->recipe, "dir"), edit_command,
                           err);
}

const struct manager makepkg_manager = {"makepkg", .list_dropins = list_dropins, .replay = replay};
