#include "manager/emerge_line.h"

#include <string.h>

#include "base/path.h"

#define NUMBER "[0-9] [0-9]*[0-9.] .[0-9]*"

/* The long options that take the next word, and which words they take. Each name has spaces around
 * it. */
static const struct {
    const char *names, *values;
} valued[] = {
    {" --accept-properties --accept-restrict --autounmask-backtrack --autounmask-license"
     " --autounmask-use --backtrack --buildpkg-exclude --color --complete-graph-if-new-use"
     " --complete-graph-if-new-ver --config-root --dynamic-deps --exclude --getbinpkg-exclude"
     " --getbinpkg-include --ignore-built-slot-operator-deps --ignore-soname-deps"
     " --implicit-system-deps --merge-wait-scope --misspell-suggestions --pkg-format --prefix"
     " --quickpkg-direct --quickpkg-direct-root --rebuild-exclude --rebuild-ignore"
     " --rebuilt-binaries-timestamp --regex-search-auto --reinstall --reinstall-atoms --root"
     " --search-index --search-similarity --sync-submodule --sysroot --useoldpkg-atoms"
     " --usepkg-exclude --usepkg-include --with-bdeps --with-bdeps-auto ",
     "*"},
    {" --alert --ask --autounmask --autounmask-continue --autounmask-keep-keywords"
     " --autounmask-keep-masks --autounmask-only --autounmask-unrestricted-atoms --autounmask-write"
     " --binpkg-changed-deps --binpkg-respect-use --binpkg-respect-user-patches --buildpkg"
     " --changed-deps --changed-deps-report --changed-slot --complete-graph --depclean-lib-check"
     " --deselect --fail-clean --fuzzy-search --getbinpkg --getbinpkgonly --ignore-world"
     " --keep-going --onlydeps-with-ideps --onlydeps-with-rdeps --package-moves --quiet"
     " --quiet-build --quiet-fail --read-news --rebuild-if-new-rev --rebuild-if-new-slot"
     " --rebuild-if-new-ver --rebuild-if-unbuilt --rebuilt-binaries --select --selective"
     " --use-ebuild-visibility --usepkg --usepkg-exclude-live --usepkgonly --verbose"
     " --verbose-missing-ebuilds --verbose-slot-rebuilds --with-test-deps ",
     "y n"},
    {" --deep --jobs-tmpdir-require-free-gb --load-average ", NUMBER},
    {" --jobs ", "y n " NUMBER},
    {" --circular-deps-report ", "text json"},
    {" --root-deps ", "rdeps"},
    {" --config --depclean --onlydeps --search --sync ", ""},
};

/* An abbreviation of any of them always takes a value. */
static const char *long_values(const char *option)
{
    const char *values = "";
    for (size_t i = 0; i < COUNT_OF(valued); i++) {
        if (strstr(valued[i].names, path_of(" %s ", option).s))
            return valued[i].values;
        if (*valued[i].values && strstr(valued[i].names, path_of(" %s", option).s))
            values = "*";
    }
    return values;
}

/* emerge takes the letters with optional values out of a cluster in this order. What is left last
 * gets the next word. */
static const char *short_values(const char *letters)
{
    static const char order[] = "DjlaAbgGkKqvwW";
    if (letters[strspn(letters, order)])
        return str_ends(letters, "X") ? "*" : "";
    size_t last = strlen(order) - 1;
    while (last && !strchr(letters, order[last]))
        last--;
    return strchr("Djl", order[last]) ? NUMBER : "y n";
}

static bool takes(const char *option, const char *next)
{
    return next &&
           str_matches(next, option[1] == '-' ? long_values(option) : short_values(option + 1));
}

/* "=app-misc/foo-1.2" and "app-misc/foo::gentoo" stand for app-misc/foo. */
static struct path package_of_atom(const char *atom)
{
    const bool versioned = strspn(atom, "=~<>") > 0;
    struct path name = path_of("%s", atom + strspn(atom, "=~<>"));
    char *end = strstr(name.s, "::");
    if (end)
        *end = '\0';
    for (int part = 0; versioned && part < 2 && (end = strrchr(name.s, '-')); part++) {
        const bool revision = end[1] == 'r';
        *end = '\0';
        if (!revision)
            break;
    }
    return name;
}

bool emerge_line_parse(char *const *args, struct emerge_line *line, prof_error *err)
{
    *line = (struct emerge_line){0};
    for (; *args; args++) {
        if (str_eq(*args, "--"))
            continue;
        if (**args != '-') {
            strv_add(&line->packages, package_of_atom(*args).s);
            continue;
        }
        line->pretend |= str_matches(*args, "--pret* -p* -[!-X]*p*");
        strv_add(&line->options, *args);
        if (takes(args[0], args[1]))
            strv_add(&line->options, *++args);
    }
    return !(line->options.failed || line->packages.failed) || fail_memory(err);
}

void emerge_line_clear(struct emerge_line *line)
{
    strv_free(&line->options);
    strv_free(&line->packages);
}
