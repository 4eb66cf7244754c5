/* rpm reads these macros before the distribution's and the user's, so it is theirs that win. */
#include <string.h>

#include "manager/packager.h"

static bool list_dropins(const char *root, struct dropins *files, prof_error *err)
{
    const struct path dir = path_of("%s/usr/lib/rpm", root ? root : "");
    const struct path own = path_private("rpm");
    if (strpbrk(own.s, "%\"'$`\\(){}\n"))
        return fail(err, "%s: an rpm macro cannot hold this path", own.s);
    dropins_add_template(files, path_of("%s/macros.d/macros.profctl", dir.s).s, DROPIN_FILE,
                         "rpm/macros.in");
    dropins_add_template(files, path_of("%s/fileattrs/profctl.attr", dir.s).s, DROPIN_FILE,
                         "rpm/profctl.attr.in");
    return true;
}

static bool replay(const struct replay *replay, prof_error *err)
{
    return packager_replay(replay, recipe_value(&replay->package->recipe, "dir"), strv_extend, err);
}

const struct manager rpm_manager = {"rpm", .list_dropins = list_dropins, .replay = replay};
