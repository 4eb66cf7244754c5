/* Making an instrumented static library self-sufficient. */
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "inject/objects.h"
#include "object/ar.h"
#include "object/symbols.h"
#include "runtime/format.h"

/*
 * Weak, since a link may take the whole of several such libraries. The note gives up the name under
 * which profctl's own links look for theirs (see hooks/runtime/note.c).
 */
static bool make_modest(void *context, const char *name, GElf_Sym *symbol)
{
    (void)context;
    symbol->st_info = (unsigned char)GELF_ST_INFO(STB_WEAK, GELF_ST_TYPE(symbol->st_info));
    symbol->st_other = (unsigned char)((symbol->st_other & ~3) | STV_HIDDEN);
    if (str_starts(name, "__wrap_profctl_"))
        symbol->st_name += (GElf_Word)strlen("__wrap_");
    return true;
}

/* Empties `object`. */
static bool add_member(struct ar *archive, const char *name, struct buf *object, prof_error *err)
{
    const bool ok =
        symbols_visit(object, make_modest, NULL, err) && ar_add(archive, name, object, err);
    buf_clear(object);
    return ok;
}

/* The back end's objects, joined with what they and the library need from the compiler's libraries.
 */
static bool read_backend_object(const struct runtime_request *request, const char *dir,
                                struct buf *object, prof_error *err)
{
    struct strv args = {0};
    strv_add_all(&args, "-r", "-nostdlib", "-Wl,-S", "-o");
    strv_addf(&args, "%s/embedded.o", request->scratch_dir);
    for (const char *const *name = request->backend->objects; *name; name++)
        strv_addf(&args, "%s/%s.o", dir, *name);
    if (request->backend->add_embed_flags)
        request->backend->add_embed_flags(&args);
    const bool ok = runtime_run_compiler(request, &args, NULL, err) &&
                    runtime_read_object(request->scratch_dir, "embedded", object, err);
    strv_free(&args);
    return ok;
}

static bool add_runtime(struct ar *archive, const struct runtime_request *request, prof_error *err)
{
    struct path dir;
    struct buf object = {0};
    const bool ok = runtime_objects(request, &dir, err) &&
                    read_backend_object(request, dir.s, &object, err) &&
                    add_member(archive, "profctl-cc.o", &object, err) &&
                    runtime_read_object(dir.s, "core", &object, err) &&
                    add_member(archive, "profctl-core.o", &object, err) &&
                    runtime_read_note(dir.s, request, HOOK_EMBEDDED, &object, err) &&
                    add_member(archive, "profctl-note.o", &object, err);
    buf_free(&object);
    return ok;
}

static bool has_runtime(const struct ar *archive)
{
    static const char symbol[] = "profctl_announce";
    return memmem(buf_str(&archive->symbols), archive->symbols.len, symbol, sizeof symbol);
}

bool runtime_embed(const char *path, const struct runtime_request *request, prof_error *err)
{
    const struct path real = path_real(path);
    struct stat status;
    struct mapping old;
    if (stat(real.s, &status) != 0)
        return fail_errno(err, path);
    if (!fs_map(real.s, &old, err))
        return false;
    struct ar archive = {0};
    bool ok = ar_load(&archive, old.data, old.len, err) || fail_in(err, path);
    fs_unmap(&old);
    if (ok && !has_runtime(&archive))
        ok = (add_runtime(&archive, request, err) || fail_in(err, path)) &&
             ar_write(&archive, real.s, err) &&
             (chmod(real.s, status.st_mode & ALLPERMS) == 0 || fail_errno(err, path));
    ar_free(&archive);
    return ok;
}
