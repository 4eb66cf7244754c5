#include "tree/outputs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "object/note.h"
#include "record/ownership.h"
#include "toolchain/link_inputs.h"
#include "toolchain/registry/registry.h"

enum { LONGEST_TICK_MS = 20 };

static uint64_t microseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}

uint64_t file_time_us(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return 0;
    return microseconds(info.st_mtim) ? microseconds(info.st_mtim) : 1;
}

void wait_for_file_clock(void)
{
    const uint64_t now = clock_now_us();
    struct timespec coarse;
    for (int i = 0; i < LONGEST_TICK_MS && clock_gettime(CLOCK_REALTIME_COARSE, &coarse) == 0 &&
                    microseconds(coarse) <= now;
         i++)
        usleep(1000);
}

uint64_t command_end_us(const struct build_log *log, uint64_t time_us)
{
    vec_each (period, &log->periods)
        if (time_us >= period->began && time_us <= period->ended && period->ended != UINT64_MAX)
            return period->ended;
    return 0;
}

static bool starts_with(const char *path, const char *magic)
{
    struct mapping file;
    const bool starts = fs_map(path, &file, NULL) && file.len >= strlen(magic) &&
                        memcmp(file.data, magic, strlen(magic)) == 0;
    fs_unmap(&file);
    return starts;
}

static bool is_compiled(const char *path)
{
    return starts_with(path, "\177ELF") || starts_with(path, "BC\xc0\xde");
}

bool file_is_archive(const char *path)
{
    return starts_with(path, "!<");
}

bool file_is_link(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 && S_ISLNK(info.st_mode);
}

bool file_is_instrumented(const char *path)
{
    struct mapping file;
    const bool holds = fs_map(path, &file, NULL) && holds_instrumented_code(file.data, file.len);
    fs_unmap(&file);
    return holds;
}

void list_files_and_links(const char *dir, const char *skip, struct strv *paths)
{
    struct strv names = {0};
    fs_list(dir, &names, NULL);
    vec_each (name, &names) {
        const struct path path = path_of("%s/%s", str_eq(dir, "/") ? "" : dir, *name);
        struct stat info;
        if (lstat(path.s, &info) != 0)
            continue;
        if (!S_ISDIR(info.st_mode))
            strv_add(paths, path.s);
        else if (!str_eq(*name, ".git") && !str_eq(path.s, skip))
            list_files_and_links(path.s, skip, paths);
    }
    strv_free(&names);
}

bool replace_like(const char *path, const struct buf *content, const char *model, prof_error *err)
{
    struct stat info;
    if (stat(model, &info) != 0)
        return fail_errno(err, model);
    if (!fs_write(path, content, FS_PRIVATE, err))
        return false;
    if (chmod(path, info.st_mode) != 0)
        return fail_errno(err, path);
    return utimensat(AT_FDCWD, path, (struct timespec[]){info.st_atim, info.st_mtim}, 0) == 0 ||
           fail_errno(err, path);
}

static void add_call_outputs(const struct build_log *log, size_t first_call, struct strv *paths)
{
    for (size_t i = first_call; i < log->calls.len; i++) {
        strv_extend(paths, log->calls.at[i].objects.at);
        if (log->calls.at[i].binary)
            strv_add(paths, log->calls.at[i].binary);
    }
    strv_sort_unique(paths);
}

void outputs_named(const struct build_log *log, struct strv *paths)
{
    vec_each (file, &log->made)
        strv_add(paths, file->path);
    add_call_outputs(log, 0, paths);
}

void outputs_list(const struct build_log *log, struct strv *paths)
{
    struct strv named = {0};
    outputs_named(log, &named);
    vec_each (path, &named)
        if (is_compiled(*path))
            strv_add(paths, *path);
    paths->failed |= named.failed;
    strv_free(&named);
}

void outputs_linked_by(const struct logged_call *call, struct strv *paths)
{
    const struct strv *words = logged_words(call);
    struct strv args = {0};
    for (size_t i = 1; i < words->len; i++) {
        const char *word = words->at[i];
        if (str_matches(word, "-L[!/]*"))
            strv_addf(&args, "-L%s/%s", call->dir, word + strlen("-L"));
        else if (*word == '-' || *word == '/' || str_eq(words->at[i - 1], "-l"))
            strv_add(&args, word);
        else
            strv_addf(&args, "%s/%s", call->dir, word);
    }
    link_inputs(&args, paths);
    paths->failed |= args.failed;
    strv_free(&args);
}

struct search {
    struct build_log *log;
    struct ownership owned;
    struct strv written, linked; /* by the calls in question */
    struct map gone;             /* the digests of outputs that are not where they were written */
};

static bool begin_search(struct search *search, size_t first_call)
{
    const struct build_log *log = search->log;
    add_call_outputs(log, first_call, &search->written);
    for (size_t i = first_call; i < log->calls.len; i++) {
        strv_extend(&search->linked, log->calls.at[i].inputs.at);
        vec_each (file, &log->calls.at[i].wrote)
            if (!fs_exists(file->path) && !map_put(&search->gone, file->digest))
                return false;
    }
    strv_sort_unique(&search->linked);
    return !search->written.failed && !search->linked.failed;
}

/* Some builds strip a file, or compile to a temporary name and then rename or rewrite the object.
 */
static bool is_reworked_output(const struct search *search, const char *path)
{
    if (!is_compiled(path) || owner_of(&search->owned, path) == OWNER_US)
        return false;
    if (strv_has_sorted(&search->written, path) || map_get(&search->gone, file_digest(path)))
        return true;
    return strv_has_sorted(&search->linked, path) && !strstr(path_base(path), ".so") &&
           file_is_instrumented(path);
}

static bool is_archive_of_outputs(const struct search *search, const char *path)
{
    return file_is_archive(path) && owner_of(&search->owned, path) == OWNER_COPY;
}

static bool add_made(struct search *search, const struct strv *files,
                     bool (*is_made)(const struct search *, const char *))
{
    if (!ownership_learn(&search->owned, search->log, search->owned.root.s))
        return false;
    vec_each (path, files)
        if (is_made(search, *path))
            written_files_add(&search->log->made, *path);
    return true;
}

bool outputs_find_made(struct build_log *log, size_t first_call, const char *root,
                       const char *store)
{
    struct search search = {log, .owned = {.root = path_of("%s", root)}};
    struct strv all = {0}, recent = {0};
    list_files_and_links(root, store, &all);
    vec_each (path, &all)
        if (command_end_us(log, file_time_us(*path)) && !file_is_link(*path))
            strv_add(&recent, *path);
    bool ok = !all.failed && !recent.failed && begin_search(&search, first_call);
    if (ok)
        ok = add_made(&search, &recent, is_reworked_output);
    if (ok)
        ok = add_made(&search, &recent, is_archive_of_outputs);
    ownership_clear(&search.owned);
    strv_free(&search.written);
    strv_free(&search.linked);
    map_free(&search.gone);
    strv_free(&all);
    strv_free(&recent);
    return ok;
}

static void add_if_libtool_made(struct strv *paths, const char *path)
{
    struct mapping file;
    if (!fs_map(path, &file, NULL))
        return;
    const char *mark = "# Generated by ";
    const size_t head = file.len < 512 ? file.len : 512;
    if (head && memmem(file.data, head, mark, strlen(mark)) &&
        (memmem(file.data, head, "libtool", strlen("libtool")) ||
         memmem(file.data, head, "ltmain", strlen("ltmain"))))
        strv_add(paths, path);
    fs_unmap(&file);
}

/* make tracks x.lo for .libs/x.o, libx.la for .libs/libx.so.1, and a script for .libs/program. */
void outputs_libtool_files(const char *output, struct strv *paths)
{
    struct path dir = path_dir(output);
    const char *name = path_base(output), *library = strstr(name, ".so");
    const bool in_libs = str_eq(path_base(dir.s), ".libs");
    if (in_libs)
        dir = path_dir(dir.s);
    if (str_ends(name, ".o"))
        add_if_libtool_made(paths, path_of("%s/%s.lo", dir.s, path_without_suffix(name).s).s);
    if (!in_libs)
        return;
    add_if_libtool_made(paths, path_of("%s/%s", dir.s, name).s);
    const int stem = (int)((library ? library : path_suffix(name)) - name);
    /* With -release, the file is libx-1.2.so. */
    for (int len = stem; len > 0 && (library || str_ends(name, ".a")); len--)
        if (len == stem || name[len] == '-')
            if (fs_exists(path_of("%s/%.*s.la", dir.s, len, name).s)) {
                add_if_libtool_made(paths, path_of("%s/%.*s.la", dir.s, len, name).s);
                break;
            }
}
