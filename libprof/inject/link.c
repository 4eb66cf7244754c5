/*
 * The runtime goes to the linker as an archive, so a link whose objects are not instrumented takes
 * nothing but the wrappers, which then only pass their calls on.
 */
#include "inject/link.h"

#include "inject/objects.h"
#include "object/archive_writer.h"
#include "object/symbols.h"
#include "runtime/format.h"

/* The functions that hooks/runtime/wrap*.c stand in for. */
static const char *const wrapped[] = {
    "_exit",   "_Exit",    "quick_exit", "execl",   "execle",         "execlp",  "execv",
    "execve",  "execveat", "execvp",     "execvpe", "fexecve",        "chroot",  "setuid",
    "seteuid", "setreuid", "setresuid",  "prctl",   "__prctl_time64", "syscall", "seccomp_load"};

/* With musl, GNU ld refuses a program's wrappers unless they are visible; see hooks/runtime/wrap.h.
 */
static bool show_if_internal(void *context, const char *name, GElf_Sym *symbol)
{
    (void)context, (void)name;
    if (GELF_ST_VISIBILITY(symbol->st_other) == STV_INTERNAL)
        symbol->st_other = (unsigned char)(symbol->st_other & ~3) | STV_DEFAULT;
    return true;
}

static bool add_object(struct archive_writer *archive, const struct runtime_request *request,
                       const char *dir, const char *name, prof_error *err)
{
    /* A library's handler could be called after the library has been unloaded. */
    const unsigned flags = request->save_on_signal && !request->shared ? HOOK_SAVE_ON_SIGNAL : 0;
    struct buf object = {0};
    bool ok = str_eq(name, "note") ? runtime_read_note(dir, request, flags, &object, err)
                                   : runtime_read_object(dir, name, &object, err);
    if (ok && !request->shared && str_starts(name, "wrap"))
        ok = symbols_visit(&object, show_if_internal, NULL, err);
    if (ok)
        ok = archive_writer_add(archive, name, &object, err);
    buf_free(&object);
    return ok;
}

static bool write_archive(const struct runtime_request *request, const char *dir, const char *path,
                          prof_error *err)
{
    struct archive_writer archive = {0};
    struct strv names = {0};
    runtime_list_objects(request->own_profile, &names);
    bool ok = !names.failed || fail_memory(err);
    for (size_t i = 0; ok && i < names.len; i++)
        ok = add_object(&archive, request, dir, names.at[i], err);
    if (ok)
        ok = archive_writer_save(&archive, path, err);
    archive_writer_free(&archive);
    strv_free(&names);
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
    if (!runtime_objects(request, &dir, err))
        return false;
    if (!write_archive(request, dir.s, archive.s, err))
        return false;
    /* The core that a static library may have brought is to read this link's note, not its own. */
    strv_add(flags, "-Wl,--wrap=profctl_identity_v1");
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
    else
        for (size_t i = 0; i < COUNT_OF(wrapped); i++)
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
