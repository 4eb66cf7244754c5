#include "manager/owners.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/proc.h"

enum { MAX_LIST_BYTES = 256 << 20 };

struct inquiry {
    struct path root; /* "" for this system */
    struct owned_file *files;
    struct file_source *sources; /* may be NULL */
    size_t count;
    struct map base_names; /* rules out nearly every listed file at once */
    const struct database *database;
    struct path entry;      /* where the database says more of the package that is being read */
    struct buf description; /* the file at `described` */
    struct path described;
    struct strv diversions; /* dpkg's, in threes: from, to, and the package that is exempt */
    const struct warner *warner;
    bool failed;
};

struct database {
    const char *name, *manager, *dir;
    void (*search)(struct inquiry *inquiry, const char *dir);
    struct path (*source)(struct inquiry *inquiry, const char *package);
};

/* The text of the inquiry's entry, or "". */
static const char *describe(struct inquiry *inquiry)
{
    if (!str_eq(inquiry->described.s, inquiry->entry.s)) {
        buf_clear(&inquiry->description);
        fs_read(inquiry->entry.s, MAX_LIST_BYTES, &inquiry->description, NULL);
        inquiry->described = inquiry->entry;
    }
    return buf_str(&inquiry->description);
}

static struct path first_word(const char *text)
{
    return path_of("%.*s", (int)strcspn(text, " /\n"), text);
}

static void add_source(struct inquiry *inquiry, struct file_source *source, const char *package)
{
    source->package = strdup(inquiry->database->source(inquiry, package).s);
    source->manager = inquiry->database->manager;
    inquiry->failed |= !source->package;
}

static const char *inside_root(const struct inquiry *inquiry, const char *path)
{
    const char *inside = *inquiry->root.s ? str_after(path, inquiry->root.s) : NULL;
    return inside && *inside == '/' ? inside : path;
}

/* A package may list /bin/x for what runs as /usr/bin/x. */
static bool is_same_place(const struct inquiry *inquiry, const char *listed, const char *path)
{
    path = inside_root(inquiry, path);
    listed = inside_root(inquiry, listed); /* Gentoo Prefix lists whole paths */
    struct stat a, b;
    return str_eq(path_base(listed), path_base(path)) &&
           (str_eq(listed, path) ||
            (stat(path_of("%s%s", inquiry->root.s, path_dir(listed).s).s, &a) == 0 &&
             stat(path_of("%s%s", inquiry->root.s, path_dir(path).s).s, &b) == 0 &&
             a.st_dev == b.st_dev && a.st_ino == b.st_ino));
}

static bool may_be_wanted(const struct inquiry *inquiry, const char *listed)
{
    return map_get(&inquiry->base_names, hash_str(path_base(listed)));
}

static void claim(struct inquiry *inquiry, const char *package, const char *listed)
{
    if (!may_be_wanted(inquiry, listed))
        return;
    for (struct owned_file *file = inquiry->files; file < inquiry->files + inquiry->count; file++) {
        if (!file->package && is_same_place(inquiry, listed, file->path)) {
            file->package = strdup(package);
            file->manager = inquiry->database->name;
            inquiry->failed |= !file->package;
            if (inquiry->sources)
                add_source(inquiry, &inquiry->sources[file - inquiry->files], package);
        }
    }
}

typedef void line_reader(struct inquiry *inquiry, const char *package, char *line);

static void each_line(struct inquiry *inquiry, const char *package, struct buf *text,
                      line_reader *read)
{
    char *rest = NULL;
    for (char *line = text->len ? strtok_r(text->data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        read(inquiry, package, line);
    buf_free(text);
}

static void read_list(struct inquiry *inquiry, const char *package, const char *path,
                      line_reader *read)
{
    struct buf text = {0};
    struct stat info;
    prof_error err;
    if (stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
        !fs_read(path, MAX_LIST_BYTES, &text, &err))
        warn_to(inquiry->warner, "%s", err.message);
    each_line(inquiry, package, &text, read);
}

typedef void entry_reader(struct inquiry *inquiry, const char *dir, const char *name);

static void each_entry(struct inquiry *inquiry, const char *dir, entry_reader *read)
{
    struct strv names = {0};
    prof_error err;
    if (fs_is_dir(dir) && !fs_list(dir, &names, &err))
        warn_to(inquiry->warner, "%s", err.message);
    vec_each (name, &names)
        read(inquiry, dir, *name);
    strv_free(&names);
}

static void dpkg_diversion(struct inquiry *inquiry, const char *package, char *line)
{
    (void)package;
    struct strv *list = &inquiry->diversions;
    strv_add(list, line);
    /* Every listed file is compared with these, so only those that can matter are kept. */
    if (list->failed || list->len % 3 || may_be_wanted(inquiry, list->at[list->len - 3]) ||
        may_be_wanted(inquiry, list->at[list->len - 2]))
        return;
    for (unsigned i = 0; i < 3; i++) {
        free(list->at[--list->len]);
        list->at[list->len] = NULL;
    }
}

static void dpkg_line(struct inquiry *inquiry, const char *package, char *line)
{
    char *const *diversion = inquiry->diversions.at;
    const char *listed = line;
    for (size_t i = 0; i + 2 < inquiry->diversions.len; i += 3)
        if (str_eq(diversion[i], line) && !str_eq(diversion[i + 2], package))
            listed = diversion[i + 1];
    claim(inquiry, package, listed);
}

/* NAME.list or NAME:ARCHITECTURE.list */
static void dpkg_entry(struct inquiry *inquiry, const char *dir, const char *name)
{
    if (!str_ends(name, ".list"))
        return;
    struct path package = path_without_suffix(name);
    package.s[strcspn(package.s, ":")] = '\0';
    read_list(inquiry, package.s, path_of("%s/%s", dir, name).s, dpkg_line);
}

/* A package's paragraph names its source only if that has another name or version. */
static struct path dpkg_source(struct inquiry *inquiry, const char *package)
{
    const char *status = describe(inquiry);
    const struct path heading = path_of("\nPackage: %s\n", package);
    const char *start = str_starts(status, heading.s + 1) ? status : strstr(status, heading.s);
    const char *end = start ? strstr(start + 1, "\n\n") : NULL;
    const char *field = end ? memmem(start, (size_t)(end - start), "\nSource: ", 9) : NULL;
    return first_word(field ? str_after(field, "\nSource: ") : package);
}

static void search_dpkg(struct inquiry *inquiry, const char *dir)
{
    inquiry->entry = path_of("%s/status", dir);
    read_list(inquiry, "", path_of("%s/diversions", dir).s, dpkg_diversion);
    each_entry(inquiry, path_of("%s/info", dir).s, dpkg_entry);
    inquiry->failed |= inquiry->diversions.failed;
    strv_free(&inquiry->diversions);
}

/* Gives what was cut off, or "". */
static const char *cut_last(char *text, char separator)
{
    char *found = strrchr(text, separator);
    if (found)
        *found = '\0';
    return found ? found + 1 : "";
}

/* obj PATH CHECKSUM TIME */
static void portage_line(struct inquiry *inquiry, const char *package, char *line)
{
    cut_last(line, ' ');
    cut_last(line, ' ');
    if (str_starts(line, "obj "))
        claim(inquiry, package, str_after(line, "obj "));
}

/* NAME-VERSION or NAME-VERSION-rREVISION; unfinished merges start with a dash. */
static void portage_entry(struct inquiry *inquiry, const char *dir, const char *name)
{
    struct path package = path_of("%s/%s", path_base(dir), name);
    if (!isdigit((unsigned char)*cut_last(package.s, '-')))
        cut_last(package.s, '-');
    inquiry->entry = path_of("%s/%s/SLOT", dir, name);
    if (*name != '-')
        read_list(inquiry, package.s, path_of("%s/%s/CONTENTS", dir, name).s, portage_line);
}

static struct path portage_source(struct inquiry *inquiry, const char *package)
{
    const struct path slot = first_word(describe(inquiry));
    return *slot.s && !str_eq(slot.s, "0") ? path_of("%s:%s", package, slot.s)
                                           : path_of("%s", package);
}

static void portage_category(struct inquiry *inquiry, const char *dir, const char *name)
{
    each_entry(inquiry, path_of("%s/%s", dir, name).s, portage_entry);
}

static void search_portage(struct inquiry *inquiry, const char *dir)
{
    each_entry(inquiry, dir, portage_category);
}

static void pacman_line(struct inquiry *inquiry, const char *package, char *line)
{
    claim(inquiry, package, path_of("/%s", line).s);
}

/* NAME-VERSION-RELEASE */
static void pacman_entry(struct inquiry *inquiry, const char *dir, const char *name)
{
    struct path package = path_of("%s", name);
    cut_last(package.s, '-');
    cut_last(package.s, '-');
    inquiry->entry = path_of("%s/%s/desc", dir, name);
    read_list(inquiry, package.s, path_of("%s/%s/files", dir, name).s, pacman_line);
}

static struct path pacman_source(struct inquiry *inquiry, const char *package)
{
    const char *field = strstr(describe(inquiry), "%BASE%\n");
    return first_word(field ? str_after(field, "%BASE%\n") : package);
}

static void search_pacman(struct inquiry *inquiry, const char *dir)
{
    each_entry(inquiry, dir, pacman_entry);
}

/* NAME SOURCE-RPM PATH */
static void rpm_line(struct inquiry *inquiry, const char *package, char *line)
{
    (void)package;
    const char *name = strsep(&line, " "), *source = strsep(&line, " ");
    if (line && may_be_wanted(inquiry, line)) {
        inquiry->entry = path_of("%s", source);
        claim(inquiry, name, line);
    }
}

/* NAME-VERSION-RELEASE.src.rpm, or "(none)" */
static struct path rpm_source(struct inquiry *inquiry, const char *package)
{
    struct path source = inquiry->entry;
    cut_last(source.s, '-');
    return *cut_last(source.s, '-') ? source : path_of("%s", package);
}

/* Only rpm can read its databases. It would create one that is missing, and expands % in paths. */
static void search_rpm(struct inquiry *inquiry, const char *dir)
{
    if (!fs_exists(path_of("%s/rpmdb.sqlite", dir).s) &&
        !fs_exists(path_of("%s/Packages", dir).s) && !fs_exists(path_of("%s/Packages.db", dir).s))
        return;
    if (strchr(dir, '%')) {
        warn_to(inquiry->warner, "%s: rpm cannot read a folder with %% in its name", dir);
        return;
    }
    char *const argv[] = {"rpm", "--dbpath", (char *)dir,
                          "-qa", "--qf",     "[%{=NAME} %{=SOURCERPM} %{FILENAMES}\\n]",
                          NULL};
    struct buf text = {0};
    prof_error err;
    if (!proc_output(argv, &text, &err))
        warn_to(inquiry->warner, "%s: %s", dir, err.message);
    each_line(inquiry, "", &text, rpm_line);
}

static const struct database databases[] = {
    {"portage", "portage", "/var/db/pkg", search_portage, portage_source},
    {"pacman", "makepkg", "/var/lib/pacman/local", search_pacman, pacman_source},
    {"dpkg", "debian", "/var/lib/dpkg", search_dpkg, dpkg_source},
    {"rpm", "rpm", "/usr/lib/sysimage/rpm", search_rpm, rpm_source},
    {"rpm", "rpm", "/var/lib/rpm", search_rpm, rpm_source},
};

bool owners_find_sources(const char *root, struct owned_file *files, struct file_source *sources,
                         size_t count, const struct warner *warner, prof_error *err)
{
    if (!fs_is_dir(root))
        return fail(err, "%s: not a folder", root);
    struct inquiry inquiry = {path_real(root), files, sources, count, .warner = warner};
    if (str_eq(inquiry.root.s, "/"))
        inquiry.root.s[0] = '\0';
    for (size_t i = 0; i < count; i++)
        inquiry.failed |= !map_put(&inquiry.base_names, hash_str(path_base(files[i].path)));
    struct path last = {""};
    for (size_t i = 0; i < COUNT_OF(databases); i++) {
        /* Of rpm's two places, one is often a link to the other. */
        const struct path dir = path_real(path_of("%s%s", inquiry.root.s, databases[i].dir).s);
        if (!fs_is_dir(dir.s) || str_eq(dir.s, last.s))
            continue;
        last = dir;
        inquiry.database = &databases[i];
        databases[i].search(&inquiry, dir.s);
    }
    map_free(&inquiry.base_names);
    buf_free(&inquiry.description);
    if (!*last.s)
        warn_to(warner, "%s: no database of dpkg, Portage, pacman or rpm", root);
    return !inquiry.failed || fail_memory(err);
}

bool owners_find(const char *root, struct owned_file *files, size_t count,
                 const struct warner *warner, prof_error *err)
{
    return owners_find_sources(root, files, NULL, count, warner, err);
}
