/* Importing the compilers' own files. */
#include <string.h>

#include "base/fs.h"
#include "bundle/unpack.h"
#include "package/lifecycle.h"
#include "sharing/native.h"
#include "toolchain/registry/registry.h"

struct native_reader {
    const struct native_import *import;
    struct native_context native;
    const struct toolchain *chosen_for; /* the toolchain whose compiler `native` has */
    const char *archive;                /* that the context's folder stands for */
    prof_error *err;
};

/* Users know a file from an archive by its name there. */
static struct path shown(const struct native_reader *reader, const char *text)
{
    const char *rest = reader->archive ? path_below(text, reader->native.context.folder) : NULL;
    return rest ? path_of("%s: %s", reader->archive, rest) : path_of("%s", text);
}

/* The files list no origin, so equal bytes are taken for the same runs. */
static bool add_origin(const struct strv *files, struct profile *profile)
{
    struct origin origin = {.sequence = 1};
    vec_each (path, files) {
        struct mapping file;
        if (fs_map(*path, &file, NULL))
            origin.id += hash_bytes(file.data, file.len);
        fs_unmap(&file);
    }
    vec_each (target, &profile->targets)
        vec_each (source, &target->sources)
            origin.runs = source->runs > origin.runs ? source->runs : origin.runs;
    origin.id += !origin.id;
    return vec_add(&profile->origins, origin);
}

/* Each reject begins with its file's path and a colon, and they are in the order of the files. */
static void list_accepted(const struct strv *files, const struct strv *rejects,
                          struct strv *accepted)
{
    size_t next = 0;
    vec_each (path, files) {
        const char *rest = next < rejects->len ? str_after(rejects->at[next], *path) : NULL;
        if (rest && *rest == ':')
            next++;
        else
            strv_add(accepted, *path);
    }
}

static bool read_set(struct native_reader *reader, const struct toolchain *toolchain,
                     const char *name, const struct strv *files)
{
    const struct native_import *import = reader->import;
    if (reader->chosen_for != toolchain &&
        !native_choose_compiler(&reader->native, toolchain, import->request->compiler, NULL,
                                reader->err))
        return false;
    reader->chosen_for = toolchain;
    struct profile profile = {0};
    struct strv rejects = {0}, used = {0};
    bool ok =
        toolchain->exchange->read(&reader->native.context, files, &profile, &rejects, reader->err);
    vec_each (reject, &rejects)
        strv_add(import->rejects, shown(reader, *reject).s);
    list_accepted(files, &rejects, &used);
    if (ok && (rejects.failed || used.failed || !add_origin(&used, &profile)))
        ok = fail_memory(reader->err);
    if (ok && profile_total(&profile))
        ok = import->take(import->context, name, &profile);
    else if (ok && !rejects.len)
        strv_addf(import->rejects, "%s: it holds no counts", name);
    strv_free(&rejects);
    strv_free(&used);
    profile_clear(&profile);
    return ok;
}

/* `name` stands for them all in the result, unless it is NULL. */
static bool read_files(struct native_reader *reader, const struct toolchain *toolchain,
                       const char *name, const struct strv *files)
{
    if (files->failed)
        return fail_memory(reader->err);
    if (files->len && !toolchain->exchange->files_stand_alone)
        return read_set(reader, toolchain, name ? name : files->at[0], files);
    vec_each (path, files)
        if (!read_set(reader, toolchain, name ? name : *path, &(struct strv){path, .len = 1}))
            return false;
    return true;
}

static bool read_folder(struct native_reader *reader, const char *name, const char *folder)
{
    struct strv all = {0};
    prof_error cause;
    const struct path absolute = path_real(folder);
    reader->native.context.folder = absolute.s;
    bool ok = true, found = false;
    const bool listed = fs_list_files(reader->archive ? absolute.s : folder, &all, &cause);
    const struct toolchain *toolchain;
    for (size_t i = 0; ok && listed && (toolchain = exchanging_toolchains[i]); i++) {
        struct strv files = {0};
        vec_each (path, &all)
            if (str_matches(path_base(*path), toolchain->exchange->data_files))
                strv_add(&files, *path);
        found |= files.len > 0;
        ok = read_files(reader, toolchain, name, &files);
        strv_free(&files);
    }
    if (!found)
        strv_addf(reader->import->rejects, "%s: %s", name,
                  listed ? "it holds no compiler's profile files" : cause.message);
    reader->native.context.folder = NULL;
    strv_free(&all);
    return ok;
}

static bool read_archive(struct native_reader *reader, const char *path)
{
    struct path patterns = {""}, folder;
    const struct toolchain *toolchain;
    for (size_t i = 0; (toolchain = exchanging_toolchains[i]); i++)
        patterns = path_of("%s %s %s", patterns.s, toolchain->exchange->data_files,
                           toolchain->exchange->companion_files);
    prof_error cause;
    bool ok = true;
    if (!fs_make_temp_dir(reader->native.scratch.s, &folder, reader->err))
        return false;
    reader->archive = path;
    reader->native.context.unpacked = true;
    if (unpack_matching(path, patterns.s, folder.s, &cause))
        ok = read_folder(reader, path, folder.s);
    else
        strv_addf(reader->import->rejects, "%s: %s", path, cause.message);
    reader->archive = NULL;
    reader->native.context.unpacked = false;
    fs_remove_tree(folder.s, NULL);
    return ok;
}

/* NULL for a folder or an archive. */
static const struct toolchain *toolchain_of_file(const char *path)
{
    struct mapping file;
    const struct toolchain *toolchain = NULL;
    if (!fs_map(path, &file, NULL))
        return NULL;
    for (size_t i = 0; (toolchain = exchanging_toolchains[i]); i++)
        if (toolchain->exchange->has_magic(file.data, file.len))
            break;
    fs_unmap(&file);
    return toolchain;
}

static bool read_all(struct native_reader *reader, const struct strv *paths)
{
    bool ok = true;
    const struct toolchain *toolchain;
    for (size_t i = 0; ok && (toolchain = exchanging_toolchains[i]); i++) {
        struct strv files = {0};
        vec_each (path, paths)
            if (toolchain_of_file(*path) == toolchain)
                strv_add(&files, *path);
        strv_sort_unique(&files);
        ok = read_files(reader, toolchain, NULL, &files);
        strv_free(&files);
    }
    vec_each (path, paths)
        if (ok && !toolchain_of_file(*path))
            ok = fs_is_dir(*path) ? read_folder(reader, *path, *path) : read_archive(reader, *path);
    return ok;
}

bool import_native(const struct native_import *import, const struct strv *paths, prof_error *err)
{
    struct native_reader reader = {import, .err = err};
    struct profile known = {0};
    bool ok =
        native_open(&reader.native, import->store, import->package, import->request->root, err);
    reader.native.context.known = &known;
    if (ok)
        ok = snapshot_add_units(import->package, &known, err);
    if (ok)
        ok = read_all(&reader, paths);
    native_close(&reader.native);
    profile_clear(&known);
    return ok;
}
