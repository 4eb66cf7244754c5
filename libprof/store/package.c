#include "store/package.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/rows.h"

enum { RECORD_VERSION = 1, RECORD_LIMIT = 64 << 20, RECENT_BUILDS = 3 };
/* The share is stored as a whole number, which no locale reads differently. */
#define MATCHED_UNIT 1e12
#define HEX "%016" PRIx64
/* Adds a row's last fields, which are text and need escaping. */
#define END_ROW(out, ...) (row_strs(out, (char *[]){__VA_ARGS__, NULL}), row_end(out))

static char *const phase_names[] = {"plain", "instrumented", "optimized", "skipped"};

static enum package_phase phase_named(const char *name)
{
    enum package_phase phase = PHASE_SKIPPED;
    while (phase != PHASE_PLAIN && !str_eq(name, phase_names[phase]))
        phase--;
    return phase;
}

struct path package_path(const struct package *package, const char *name)
{
    return path_of("%s/%s", package->dir, name);
}

struct path package_log_path(const struct package *package, uint64_t number)
{
    return path_of("%s/builds/%" PRIu64 ".log", package->dir, number);
}

bool package_set_text(char **field, const char *text, prof_error *err)
{
    char *copy = strdup(text ? text : "");
    if (!copy)
        return fail_memory(err);
    free(*field);
    *field = copy;
    return true;
}

static bool read_item(const struct strv *row, struct package *package)
{
    /* No release names a kind so, and it could not be written back as it is. */
    if (strpbrk(row_field(row, 0), "\\\t\n") || row_is(row, "end"))
        return true;
    if (row_is(row, "build")) {
        struct package_build *build = vec_push(&package->builds);
        if (build)
            *build = (struct package_build){row_field_u64(row, 1), phase_named(row_field(row, 2)),
                                            strdup(row_field(row, 3)),
                                            !str_eq(row_field(row, 4), "unfinished")};
        return build && build->root;
    }
    if (row_is(row, "binary")) {
        struct package_binary *binary = vec_push(&package->binaries);
        if (binary)
            *binary = (struct package_binary){row_field_hex(row, 1), strdup(row_field(row, 3)),
                                              str_eq(row_field(row, 2), "library"),
                                              str_eq(row_field(row, 2), "service"),
                                              row_field_u64(row, 4)};
        return binary && binary->path;
    }
    if (row_is(row, "twinless"))
        return package_add_twinless(package, row_field(row, 1), row_field(row, 2));
    if (row_is(row, "lost")) {
        struct lost_function *lost = vec_push(&package->lost);
        if (lost)
            *lost = (struct lost_function){strdup(row_field(row, 2)), strdup(row_field(row, 3)),
                                           row_field_u64(row, 1)};
        return lost && lost->source && lost->name;
    }
    row_begin(&package->unknown_rows, row_field(row, 0));
    row_strs(&package->unknown_rows, row->at + 1);
    row_end(&package->unknown_rows);
    return !package->unknown_rows.failed;
}

static bool read_row(const struct strv *row, struct package *package)
{
    if (row_is(row, "origin")) {
        package->origin = row_field_hex(row, 1);
    } else if (row_is(row, "epoch")) {
        package->epoch = (uint32_t)row_field_u64(row, 1);
    } else if (row_is(row, "phase")) {
        package->phase = phase_named(row_field(row, 1));
        return package_set_text(&package->reason, row_field(row, 2), NULL);
    } else if (row_is(row, "manager")) {
        if (!package_set_text(&package->manager, row_field(row, 1), NULL))
            return false;
        return package_set_text(&package->version, row_field(row, 2), NULL);
    } else if (row_is(row, "instrumented")) {
        package->instrumented_at = row_field_u64(row, 1);
        package->imported = row_field_u64(row, 2);
        return package_set_text(&package->instrumented_version, row_field(row, 3), NULL);
    } else if (row_is(row, "matched")) {
        package->matched = fmin(1, (double)row_field_u64(row, 1) / MATCHED_UNIT);
    } else if (row_is(row, "twins")) {
        package->one_in = (unsigned)row_field_u64(row, 1);
        package->optimized_too = row_field_u64(row, 2);
    } else if (row_is(row, "given")) {
        package->snapshot = row_field_hex(row, 1);
        package->command = row_field_hex(row, 2);
    } else if (row_is(row, "staged")) {
        package->stage = row_field_hex(row, 1);
        package->compiler = row_field_hex(row, 2);
        package->barred = row_field_u64(row, 3);
        package->unlisted_runs = row_field_u64(row, 4);
    } else if (row_is(row, "recipe")) {
        strv_add(&package->recipe, row_field(row, 1));
        return !package->recipe.failed;
    } else if (!result_read_row(row, &package->result)) {
        return read_item(row, package);
    }
    return true;
}

bool package_decode(const void *text, size_t len, struct package *package, prof_error *err)
{
    struct strv row = {0};
    struct cursor in = cursor_over(text, len);
    const bool known = row_next(&in, &row) && row_is(&row, "profctl-package") &&
                       row_field_u64(&row, 1) == RECORD_VERSION;
    bool ended = false;
    while (known && !in.failed && row_next(&in, &row)) {
        ended = row_is(&row, "end");
        in.failed = !read_row(&row, package);
    }
    strv_free(&row);
    if (in.failed)
        return fail_memory(err);
    return ended || fail_invalid(err, "damaged, or written by a newer profctl");
}

static bool others_can_edit(int fd)
{
    struct stat info;
    return fstat(fd, &info) != 0 || (info.st_uid != 0 && info.st_uid != geteuid()) ||
           (info.st_mode & S_IWOTH);
}

static bool read_record(const char *path, struct package *package, prof_error *err)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, path);
    struct buf text = {0};
    package->others_can_edit = others_can_edit(fd);
    bool ok = fs_read_fd(fd, path, RECORD_LIMIT, &text, err);
    close(fd);
    if (ok && !package_decode(text.data, text.len, package, err))
        ok = fail_in(err, path);
    buf_free(&text);
    return ok;
}

bool package_load(const struct store *store, const char *name, struct package *package,
                  prof_error *err)
{
    return package_load_from(store_package_dir(store, name).s, name, package, err);
}

bool package_load_from(const char *dir, const char *name, struct package *package, prof_error *err)
{
    *package = (struct package){.name = strdup(name),
                                .dir = strdup(dir),
                                .reason = strdup(""),
                                .manager = strdup(""),
                                .version = strdup(""),
                                .instrumented_version = strdup(""),
                                .matched = NAN};
    if (!package->name || !package->dir || !package->reason || !package->manager ||
        !package->version || !package->instrumented_version)
        return fail_memory(err);
    if (!package_name_check(name, err))
        return false;
    const struct path path = package_path(package, "record");
    package->exists = fs_exists(path.s);
    return !package->exists || read_record(path.s, package, err);
}

static void write_items(const struct package *package, struct buf *out)
{
    vec_each (build, &package->builds) {
        buf_printf(out, "build\t%" PRIu64 "\t%s", build->number, phase_names[build->phase]);
        END_ROW(out, build->root, build->finished ? NULL : "unfinished");
    }
    vec_each (binary, &package->binaries) {
        struct path build_runs = path_of("%" PRIu64, binary->build_runs);
        buf_printf(out, "binary\t" HEX, binary->id);
        END_ROW(out,
                binary->library   ? "library"
                : binary->service ? "service"
                                  : "executable",
                binary->path, binary->build_runs ? build_runs.s : NULL);
    }
    if (package->one_in > 1)
        buf_printf(out, "twins\t%u\t%d\n", package->one_in, package->optimized_too);
    vec_each (binary, &package->twinless) {
        row_begin(out, "twinless");
        END_ROW(out, binary->path, binary->reason);
    }
    vec_each (lost, &package->lost) {
        buf_printf(out, "lost\t%" PRIu64, lost->count);
        END_ROW(out, lost->source, lost->name);
    }
}

static void write_recipe(const struct package *package, struct buf *out)
{
    buf_printf(out, "staged\t" HEX "\t" HEX "\t%d\t%" PRIu64 "\n", package->stage,
               package->compiler, package->barred, package->unlisted_runs);
    out->failed |= package->recipe.failed;
    vec_each (entry, &package->recipe)
        row_put_str(out, "recipe", *entry);
}

void package_encode(const struct package *package, struct buf *out)
{
    row_put_u64(out, "profctl-package", RECORD_VERSION);
    buf_printf(out, "origin\t" HEX "\n", package->origin);
    row_put_u64(out, "epoch", package->epoch);
    row_begin(out, "phase");
    END_ROW(out, phase_names[package->phase], package->reason);
    row_begin(out, "manager");
    END_ROW(out, package->manager, package->version);
    buf_printf(out, "instrumented\t%" PRIu64 "\t%d", package->instrumented_at, package->imported);
    END_ROW(out, package->instrumented_version);
    if (!isnan(package->matched))
        row_put_u64(out, "matched", (uint64_t)llround(package->matched * MATCHED_UNIT));
    buf_printf(out, "given\t" HEX "\t" HEX "\n", package->snapshot, package->command);
    result_write_rows(&package->result, out);
    write_items(package, out);
    if (package->stage)
        write_recipe(package, out);
    buf_printf(out, "%send\n", buf_str(&package->unknown_rows));
}

bool package_save(struct package *package, prof_error *err)
{
    struct buf text = {0};
    package_encode(package, &text);
    bool ok = fs_make_dirs(package->dir, 0755, err);
    if (ok)
        ok = fs_write(package_path(package, "record").s, &text, FS_DURABLE, err);
    package->exists |= ok;
    buf_free(&text);
    return ok;
}

const struct package_build *package_last_build(const struct package *package)
{
    return package->builds.len ? &package->builds.at[package->builds.len - 1] : NULL;
}

/* Keeps the recent builds that are of the newest one's phase and ended as it did. */
static void forget_oldest(struct package *package)
{
    const struct package_build *newest = package_last_build(package);
    struct package_build *oldest = NULL;
    size_t count = 0;
    vec_each (build, &package->builds)
        if (build->phase == newest->phase && build->finished == newest->finished && count++ == 0)
            oldest = build;
    if (count <= RECENT_BUILDS)
        return;
    free(oldest->root);
    const size_t later = (size_t)(package->builds.at + --package->builds.len - oldest);
    memmove(oldest, oldest + 1, later * sizeof *oldest);
}

bool package_add_build(struct package *package, enum package_phase phase, const char *root,
                       prof_error *err)
{
    const struct package_build *last = package_last_build(package);
    const struct package_build build = {last ? last->number + 1 : 1, phase, strdup(root), false};
    if (!build.root || !vec_add(&package->builds, build)) {
        free(build.root);
        return fail_memory(err);
    }
    forget_oldest(package);
    return fs_make_dirs(package_path(package, "builds").s, 0755, err);
}

void package_finish_build(struct package *package)
{
    if (!package->builds.len)
        return;
    package->builds.at[package->builds.len - 1].finished = true;
    forget_oldest(package);
}

void package_clear_binaries(struct package *package)
{
    vec_each (binary, &package->binaries)
        free(binary->path);
    vec_free(&package->binaries);
}

bool package_add_twinless(struct package *package, const char *path, const char *reason)
{
    const struct twinless_binary binary = {strdup(path), strdup(reason)};
    if (binary.path && binary.reason && vec_add(&package->twinless, binary))
        return true;
    free(binary.path);
    free(binary.reason);
    return false;
}

void package_clear_twinless(struct package *package)
{
    vec_each (binary, &package->twinless) {
        free(binary->path);
        free(binary->reason);
    }
    vec_free(&package->twinless);
}

void package_clear_lost(struct package *package)
{
    vec_each (lost, &package->lost) {
        free(lost->source);
        free(lost->name);
    }
    vec_free(&package->lost);
}

void package_clear(struct package *package)
{
    vec_each (build, &package->builds)
        free(build->root);
    vec_free(&package->builds);
    package_clear_binaries(package);
    package_clear_twinless(package);
    package_clear_lost(package);
    strv_free(&package->recipe);
    buf_free(&package->unknown_rows);
    free(package->name);
    free(package->dir);
    free(package->reason);
    free(package->manager);
    free(package->version);
    free(package->instrumented_version);
    *package = (struct package){0};
}
