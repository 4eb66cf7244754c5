#include "doctor/checkup.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/fs.h"
#include "inject/link.h"
#include "store/runs.h"
#include "toolchain/registry/registry.h"
#include "wrapper/intercept.h"

enum { LOW_SPACE_BYTES = 16 << 20 };

static void tell(const struct doctor *doctor, const char *subject, const char *detail,
                 const char *fix, bool blocks)
{
    doctor->report(doctor->context, &(struct finding){subject, detail, fix, fix && blocks});
}

static void check_store(const struct doctor *doctor, const struct store *store)
{
    const struct path runs = run_full_path(store, "");
    struct stat info;
    struct statvfs space;
    if (!store_is_manageable(store->dir.s))
        tell(doctor, "store", path_of("%s cannot be written to", store->dir.s).s,
             "run as its owner, or choose another with --store or PROFCTL_STORE", true);
    else if (fs_exists(store->dir.s) && !fs_is_dir(store->dir.s))
        tell(doctor, "store", path_of("%s is not a folder", store->dir.s).s, "move that file away",
             true);
    else if (stat(runs.s, &info) == 0 &&
             (info.st_mode & S_IWOTH ? !(info.st_mode & S_ISVTX) : info.st_uid == 0))
        tell(doctor, "store",
             path_of("%s has mode %04o, so users cannot add runs safely", runs.s,
                     info.st_mode & 07777)
                 .s,
             path_of("chmod 1777 %s", runs.s).s, false);
    else if (statvfs(store->dir.s, &space) == 0 &&
             (uint64_t)space.f_bavail * space.f_frsize < LOW_SPACE_BYTES)
        tell(doctor, "store",
             path_of("the disk of %s is full, so runs are being lost", store->dir.s).s,
             "free some space, or run 'profctl gc'", false);
    else
        tell(doctor, "store", store->dir.s, NULL, false);
}

static void check_runs(const struct doctor *doctor, const struct store *store)
{
    struct run_list list;
    prof_error err;
    if (!runs_scan(store, &list, &err))
        tell(doctor, "runs", err.message, "run 'profctl verify'", false);
    else if (list.rejects.len)
        tell(doctor, "runs", list.rejects.at[0],
             "'profctl verify' names all such files; remove them", false);
    else if (list.hidden)
        tell(doctor, "runs", "some belong to other users", "run as root to use them all", false);
    else
        tell(doctor, "runs",
             path_of("%zu files; users left out by runs_from: %zu", list.files.len, list.ignored).s,
             NULL, false);
    runs_clear(&list);
}

/* A driver that names a linker leaves the runtime to that C compiler. */
static bool prepare_runtime(const struct compiler *compiler, const char *scratch, prof_error *err)
{
    const struct path cache = path_in_home("XDG_CACHE_HOME", ".cache", "profctl");
    struct call call = {0};
    bool ok = compiler->toolchain->driver->parse((char *[]){NULL}, &call, err);
    if (ok) {
        const struct runtime_request request = {call.linker ? call.linker : compiler->path.s,
                                                compiler->toolchain->backend, NULL, cache.s,
                                                .scratch_dir = scratch};
        ok = runtime_prepare(&request, err);
    }
    call_clear(&call);
    return ok;
}

static bool check_compiler(const struct doctor *doctor, const char *name, const char *path,
                           const char *scratch)
{
    struct compiler compiler;
    prof_error err;
    bool ok = compiler_identify(path, &(struct strv){0}, NULL, &compiler, &err) &&
              compiler_is_supported(&compiler, &err);
    if (ok)
        ok = prepare_runtime(&compiler, scratch, &err);
    tell(doctor, name, ok ? compiler.target : err.message,
         ok ? NULL
            : "its compiles stay plain until what is missing is installed, or CC names another "
              "compiler",
         false);
    return ok;
}

static void check_compilers(const struct doctor *doctor)
{
    struct strv names = {0}, seen = {0};
    struct path scratch;
    prof_error err;
    strv_split(&names, getenv("CC") ? getenv("CC") : "", " ");
    strv_add_all(&names, USUAL_COMPILERS);
    bool usable = false;
    const bool ready = fs_make_temp_dir(NULL, &scratch, &err);
    vec_each (name, &names) {
        const struct path path = path_find_program(*name);
        if (!ready || !*path.s || !is_compiler_name(path_base(*name)) ||
            strv_has(&seen, path_real(path.s).s))
            continue;
        strv_add(&seen, path_real(path.s).s);
        usable |= check_compiler(doctor, *name, path.s, scratch.s);
    }
    if (!ready)
        tell(doctor, "temporary folder", err.message, "set TMPDIR to a writable folder", true);
    else if (!usable)
        tell(doctor, "compilers", "none on PATH can be used", "install " SUPPORTED_COMPILERS, true);
    if (ready)
        fs_remove_tree(scratch.s, NULL);
    strv_free(&names);
    strv_free(&seen);
}

void checkup(const struct doctor *doctor, struct store *store)
{
    const struct path wrapper = path_private("profctl-cc");
    tell(doctor, "wrapper", wrapper.s,
         access(wrapper.s, X_OK) == 0 ? NULL : "it is missing: install profctl again", true);
    check_store(doctor, store);
    check_runs(doctor, store);
    check_compilers(doctor);
}
