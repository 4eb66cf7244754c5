#include "view/installed.h"

#include "object/note.h"
#include "report/escape.h"
#include "store/recipe.h"

/* Portage keeps an old library for as long as some program needs its soname. */
static const char *preserved_library(const struct package *package)
{
    struct binary_note note;
    if (package->phase != PHASE_OPTIMIZED || !recipe_value(&package->recipe, "vdb"))
        return NULL;
    vec_each (binary, &package->binaries)
        if (binary->library && note_read(binary->path, &note, NULL) && note.id == binary->id)
            return binary->path;
    return NULL;
}

static void print_line(FILE *out, const char *label, const char *text)
{
    fprintf(out, "  %s: ", label);
    escape_terminal(out, text);
    fputc('\n', out);
}

void report_installed(FILE *out, const struct package *package, const struct installation *now)
{
    static const char *const builds[] = {[INSTALLED_FOREIGN] = "not built by profctl",
                                         [INSTALLED_EARLIER] = "an earlier build",
                                         [INSTALLED_LAST] = "this build"};
    const char *preserved = preserved_library(package);
    if (preserved)
        print_line(out, "still instrumented", preserved);
    if (now->build == INSTALLED_NOTHING)
        print_line(out, "installed", "nothing");
    else if (now->build != INSTALLED_UNKNOWN)
        print_line(out, "installed",
                   path_of("%s, %s%s%s", now->version, builds[now->build], *now->mark ? ", " : "",
                           now->mark)
                       .s);
    if (now->pending)
        print_line(out, "built in", path_dir(recipe_value(&package->recipe, "artifact")).s);
}

void report_installed_json(struct json *json, const struct package *package,
                           const struct installation *now)
{
    static const char *const builds[] = {NULL, "none", "foreign", "earlier", "last"};
    json_str(json, "installed_build", builds[now->build]);
    json_str(json, "installed_version", now->build > INSTALLED_NOTHING ? now->version : NULL);
    json_str(json, "still_instrumented", preserved_library(package));
}

const char *installed_next_step(const struct package *package, const struct package_status *status)
{
    const struct installation *now = &status->installed;
    if (preserved_library(package))
        return "run 'emerge @preserved-rebuild', which lets Portage remove that library";
    if (now->build == INSTALLED_UNKNOWN || now->build == INSTALLED_LAST ||
        status->state == STATE_READY)
        return NULL;
    if (strv_has(&package->recipe, RECIPE_RESTORED))
        return "nothing; 'profctl rebuild --install' would use its profile again";
    if (status->state == STATE_SKIPPED || status->state == STATE_PLAIN)
        return now->build == INSTALLED_EARLIER ? "run 'profctl restore' on it" : NULL;
    if (now->build == INSTALLED_NOTHING)
        return now->pending ? "install the new package" : NULL;
    if (now->pending)
        return "install the new package, as 'profctl evaluate --install' does";
    return is_from_distribution(package) && !str_eq(now->version, package->version)
               ? "run 'profctl evaluate', which builds the update"
               : "run 'profctl rebuild --install' on it";
}
