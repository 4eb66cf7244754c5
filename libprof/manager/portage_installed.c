#include "manager/portage_installed.h"

#include <string.h>

#include "base/fs.h"
#include "base/proc.h"

enum { ENTRY_MAX_BYTES = 1 << 20 };

/* Frees the text. */
static struct path first_line(struct buf *text)
{
    const struct path line = path_of("%.*s", (int)strcspn(buf_str(text), "\n"), buf_str(text));
    buf_free(text);
    return line;
}

/* "" if there is no answer. */
static struct path ask(char *const *argv)
{
    struct buf answer = {0};
    if (!proc_output(argv, &answer, NULL))
        buf_clear(&answer);
    return first_line(&answer);
}

struct path portage_mode(void)
{
    return ask((char *[]){"portageq", "envvar", "PROFCTL_MODE", NULL});
}

/* Adds KEY=VALUE, with the one line of a file in a package's entry. A missing file is empty. */
static void add_field(struct strv *recipe, const char *start, const char *entry, const char *file)
{
    struct buf text = {0};
    fs_read(path_of("%s/%s", entry, file).s, ENTRY_MAX_BYTES, &text, NULL);
    strv_addf(recipe, "%s%.*s", start, (int)strcspn(buf_str(&text), "\n"), buf_str(&text));
    buf_free(&text);
}

/* Its source is whatever upstream has by now, so a rebuild would be an upgrade. */
static bool is_live(const char *entry)
{
    struct buf text = {0};
    fs_read(path_of("%s/PROPERTIES", entry).s, ENTRY_MAX_BYTES, &text, NULL);
    return str_matches("live", first_line(&text).s);
}

bool portage_adopt(struct package *package, prof_error *err)
{
    struct path root = ask((char *[]){"portageq", "envvar", "EROOT", NULL});
    struct path atom = path_of("%s%s", package->name, strchr(package->name, ':') ? "" : ":0");
    const struct path installed = ask((char *[]){"portageq", "best_version", root.s, atom.s, NULL});
    const struct path entry = path_of("%s/var/db/pkg/%s", root.s, installed.s);
    const size_t name_len = strcspn(package->name, ":");
    if (strlen(installed.s) <= name_len || !fs_is_dir(entry.s))
        return fail_as(err, PROF_ERROR_NOT_FOUND, "Portage does not have it installed");
    if (is_live(entry.s))
        return fail_as(err, PROF_ERROR_NOT_FOUND, "its ebuild is a live one");
    add_field(&package->recipe, path_of("atom==%s::", installed.s).s, entry.s, "repository");
    add_field(&package->recipe, "use=", entry.s, "USE");
    strv_addf(&package->recipe, "vdb=%s", entry.s);
    if (package->recipe.failed)
        return fail_memory(err);
    if (!package_set_text(&package->manager, "portage", err))
        return false;
    return package_set_text(&package->version, installed.s + name_len + 1, err);
}
