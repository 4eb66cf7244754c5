#include "inject/objects.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/proc.h"
#include "runtime/format.h"
#include "toolchain/registry/registry.h"

enum { MAX_OBJECT_SIZE = 64 << 20, LOCK_TRIES = 1000, LOCK_PAUSE_US = 20000 };

void runtime_list_objects(bool own_profile, struct strv *names)
{
    registry_each (backend, backends)
        strv_extend(names,
                    (char *const *)(own_profile ? backend->objects_beside : backend->objects));
    strv_add_all(names, "core", "wrap", "wrap_execveat", "wrap_libseccomp", "wrap_time64", "note");
}

bool runtime_run_compiler(const struct runtime_request *request, struct strv *args, struct buf *out,
                          prof_error *err)
{
    struct strv argv = {0};
    strv_add(&argv, request->compiler);
    strv_extend(&argv, request->abi_flags);
    strv_extend(&argv, args->at);
    const bool ok = argv.failed || args->failed ? fail_memory(err) : proc_output(argv.at, out, err);
    strv_free(&argv);
    strv_free(args);
    return ok;
}

static struct path object_path(const char *dir, const char *name)
{
    return path_of("%s/%s.o", dir, name);
}

static bool compile(const struct runtime_request *request, const char *name, const char *dir,
                    prof_error *err)
{
    const struct path object = object_path(dir, name);
    struct strv args = {0};
    strv_add_all(&args, "-xc", "-std=gnu11", "-O2", "-g0", "-w", "-fPIC", "-fno-lto",
                 "-ffunction-sections", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64", "-c", "-o",
                 object.s);
    /* Then a save needs no lazy binding, which takes kilobytes of stack. */
    if (str_eq(name, "core"))
        strv_add(&args, "-fno-plt");
    strv_addf(&args, "%s/%s.c", path_private("runtime").s, name);
    if (!runtime_run_compiler(request, &args, NULL, err))
        return fail_in(err, "cannot build the runtime hook");
    chmod(object.s, 0644);
    return true;
}

static bool check_library(const struct runtime_request *request, prof_error *err)
{
    const char *library = request->backend->library;
    if (!library)
        return true;
    struct strv args = {0};
    struct buf path = {0};
    strv_addf(&args, "-print-file-name=%s", library);
    bool ok = runtime_run_compiler(request, &args, &path, err);
    if (ok && !strchr(buf_str(&path), '/'))
        ok = fail(err, "%s has no %s for this target", request->compiler, library);
    buf_free(&path);
    return ok;
}

static bool compile_all(const struct runtime_request *request, const char *dir, prof_error *err)
{
    struct strv names = {0};
    runtime_list_objects(false, &names);
    runtime_list_objects(true, &names);
    strv_sort_unique(&names);
    bool ok = names.failed ? fail_memory(err) : check_library(request, err);
    for (size_t i = 0; ok && i < names.len; i++)
        ok = compile(request, names.at[i], dir, err);
    strv_free(&names);
    return ok;
}

/* Names everything that the objects depend on. */
static bool cache_name(const struct runtime_request *request, struct path *name, prof_error *err)
{
    struct stat compiler;
    if (stat(path_find_program(request->compiler).s, &compiler) != 0)
        return fail_errno(err, request->compiler);
    struct buf checksum = {0};
    const bool ok = fs_read(path_private("runtime/checksum").s, MAX_OBJECT_SIZE, &checksum, err);
    uint64_t key = hash_and_str(hash_str(PROFCTL_VERSION), buf_str(&checksum));
    buf_free(&checksum);
    key = hash_and_str(key, request->compiler);
    key = hash_and_u64(hash_and_u64(key, (uint64_t)compiler.st_size), (uint64_t)compiler.st_mtime);
    for (char *const *flag = request->abi_flags; flag && *flag; flag++)
        key = hash_and_str(key, *flag);
    *name = path_of("runtime-%016" PRIx64, key);
    return ok;
}

/* Spares the other calls of a parallel build the same work. Nothing depends on getting it. */
static int lock_folder(const char *dir)
{
    const int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; fd >= 0 && i < LOCK_TRIES && flock(fd, LOCK_EX | LOCK_NB) != 0; i++)
        usleep(LOCK_PAUSE_US);
    return fd;
}

static bool build_in(const struct runtime_request *request, const char *parent, const char *dir,
                     prof_error *err)
{
    const int lock = lock_folder(parent);
    struct path unfinished;
    bool ok = fs_is_dir(dir);
    if (!ok && fs_make_temp_dir(parent, &unfinished, err)) {
        ok = compile_all(request, unfinished.s, err);
        chmod(unfinished.s, 0755);
        if (ok && rename(unfinished.s, dir) != 0)
            ok = fs_is_dir(dir) || fail_errno(err, dir);
        fs_remove_tree(unfinished.s, NULL);
    }
    if (lock >= 0)
        close(lock);
    return ok;
}

bool runtime_objects(const struct runtime_request *request, struct path *dir, prof_error *err)
{
    struct path name;
    if (!cache_name(request, &name, err))
        return false;
    if (request->cache_dir) {
        *dir = path_of("%s/%s", request->cache_dir, name.s);
        if (fs_is_dir(dir->s))
            return true;
        fs_make_dirs(request->cache_dir, 0755, NULL);
        if (build_in(request, request->cache_dir, dir->s, NULL))
            return true;
    }
    *dir = path_of("%s/%s", request->scratch_dir, name.s);
    return build_in(request, request->scratch_dir, dir->s, err);
}

bool runtime_prepare(const struct runtime_request *request, prof_error *err)
{
    struct path dir;
    return runtime_objects(request, &dir, err);
}

bool runtime_read_object(const char *dir, const char *name, struct buf *object, prof_error *err)
{
    return fs_read(object_path(dir, name).s, MAX_OBJECT_SIZE, object, err);
}

bool runtime_read_note(const char *dir, const struct runtime_request *request, unsigned flags,
                       struct buf *object, prof_error *err)
{
    struct hook_identity identity = {.binary = le64_of(request->binary),
                                     .package = le64_of(request->package),
                                     .flags = le32_of(flags)};
    if (strlen(request->store) >= sizeof identity.store)
        return fail(err, "%.200s...: a store's path may have at most %zu bytes", request->store,
                    sizeof identity.store - 1);
    snprintf(identity.store, sizeof identity.store, "%s", request->store);
    snprintf(identity.family, sizeof identity.family, "%s", request->backend->name);
    snprintf(identity.package_name, sizeof identity.package_name, "%s", request->package_name);
    snprintf(identity.name, sizeof identity.name, "%s", request->binary_name);

    if (!runtime_read_object(dir, "note", object, err))
        return false;
    char *blank =
        memmem(object->data, object->len, HOOK_BLANK_IDENTITY, sizeof HOOK_BLANK_IDENTITY);
    if (!blank || (size_t)(object->data + object->len - blank) < sizeof identity)
        return fail_invalid(err, "%s: damaged; delete this folder", dir);
    memcpy(blank, &identity, sizeof identity);
    return true;
}
