/*
 * The runtime goes to the linker as an archive, so a link whose objects are not instrumented takes
 * nothing but the wrappers, which then only pass their calls on.
 */
#include "inject/link.h"

#include "inject/objects.h"
#include "object/ar.h"
#include "object/symbols.h"
#include "runtime/format.h"
#include "toolchain/registry/registry.h"

/* See hooks/runtime/wrap*.c, and note.c for the first. */
static const char *const wrapped[] = {"profctl_identity_v1",
                                      "_exit",
                                      "_Exit",
                                      "quick_exit",
                                      "execl",
                                      "execle",
                                      "execlp",
                                      "execv",
                                      "execve",
                                      "execveat",
                                      "execvp",
                                      "execvpe",
                                      "fexecve",
                                      "chroot",
                                      "setuid",
                                      "seteuid",
                                      "setreuid",
                                      "setresuid",
                                      "prctl",
                                      "syscall",
                                      "seccomp_load"};

static bool add_objects(struct ar *archive, const char *dir, const char *const *names,
                        prof_error *err)
{
    struct buf object = {0};
    bool ok = true;
    for (; ok && *names; names++, buf_clear(&object))
        ok =
            runtime_read_object(dir, *names, &object, err) && ar_add(archive, *names, &object, err);
    buf_free(&object);
    return ok;
}

static bool write_archive(const struct runtime_request *request, const char *dir, const char *path,
                          prof_error *err)
{
    /* A library's handler could be called after the library has been unloaded. */
    const unsigned flags = request->save_on_signal && !request->shared ? HOOK_SAVE_ON_SIGNAL : 0;
    struct ar archive = {0};
    struct buf note = {0};
    bool ok = true;
    registry_each (backend, backends)
        ok = ok &&
             add_objects(&archive, dir,
                         request->own_profile ? backend->objects_beside : backend->objects, err);
    ok = ok && add_objects(&archive, dir, runtime_common_objects, err) &&
         runtime_read_note(dir, request, flags, &note, err) &&
         ar_add(&archive, "note", &note, err) && ar_write(&archive, path, err);
    buf_free(&note);
    ar_free(&archive);
    return ok;
}

void runtime_library_flags(const struct runtime_request *request, struct strv *flags)
{
    if (request->backend->add_link_flags)
        request->backend->add_link_flags(request->own_profile, request->explicit_libc, flags);
    if (request->explicit_libc)
        strv_add(flags, "-lc");
}

bool runtime_link_flags(const struct runtime_request *request, struct strv *flags, prof_error *err)
{
    const struct path archive = path_of("%s/libprofctl-runtime.a", request->scratch_dir);
    struct path dir;
    if (!runtime_objects(request, &dir, err) || !write_archive(request, dir.s, archive.s, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(wrapped); i++)
        strv_addf(flags, "-Wl,--wrap=%s", wrapped[i]);
    /* Static libraries that the compiler adds after the archive need the wrappers too. */
    strv_add(flags, "-Wl,-u,__wrap__exit");
    /* Not as an input file, to which an earlier -x would apply. */
    strv_add_all(flags, "-Xlinker", archive.s);
    runtime_library_flags(request, flags);
    return !flags->failed || fail_memory(err);
}

struct clashes {
    const char *variable;
    bool has_syscall, has_imports;
};

static bool find_clashes(void *context, const char *name, GElf_Sym *symbol)
{
    struct clashes *clashes = context;
    if (GELF_ST_BIND(symbol->st_info) != STB_GLOBAL)
        return true;
    if (symbol->st_shndx == SHN_UNDEF)
        clashes->has_imports |= GELF_ST_TYPE(symbol->st_info) == STT_FUNC;
    else if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
        clashes->has_syscall |= str_eq(name, "syscall");
    else /* the first name is the runtime's own */
        for (size_t i = 1; i < COUNT_OF(wrapped); i++)
            clashes->variable = str_eq(name, wrapped[i]) ? wrapped[i] : clashes->variable;
    return true;
}

/*
 * A function in place of libc's can be wrapped like it, but the runtime calls `syscall` itself. In
 * a static binary, that one is taken to be libc's.
 */
const char *runtime_clashing_name(const char *binary)
{
    struct clashes clashes = {0};
    symbols_visit_binary(binary, find_clashes, &clashes);
    return clashes.has_syscall && clashes.has_imports ? "syscall" : clashes.variable;
}
