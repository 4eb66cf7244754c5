/* Making an instrumented static library self-sufficient. */
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "inject/objects.h"
#include "object/archive_writer.h"
#include "object/symbols.h"
#include "runtime/format.h"

/*
 * Weak, since a link may take the whole of several such libraries. The note gives up the name under
 * which profctl's own links look for theirs (see hooks/runtime/note.c).
 */
static bool make_weak_and_hidden(void *context, const char *name, GElf_Sym *symbol)
{
    (void)context;
    symbol->st_info = (unsigned char)GELF_ST_INFO(STB_WEAK, GELF_ST_TYPE(symbol->st_info));
    symbol->st_other = (unsigned char)((symbol->st_other & ~3) | STV_HIDDEN);
    if (str_starts(name, "__wrap_profctl_"))
        symbol->st_name += (GElf_Word)strlen("__wrap_");
    return true;
}

/* Joins the back end's objects with what instrumented code needs of the compiler's libraries. */
static bool link_backend_object(const struct runtime_request *request, const char *dir,
                                prof_error *err)
{
    struct strv args = {0};
    strv_add_all(&args, "-r", "-nostdlib", "-Wl,-S", "-o");
    strv_addf(&args, "%s/embedded.o", request->scratch_dir);
    for (const char *const *name = request->backend->objects; *name; name++)
        strv_addf(&args, "%s/%s.o", dir, *name);
    if (request->backend->add_embed_flags)
        request->backend->add_embed_flags(&args);
    return runtime_run_compiler(request, &args, NULL, err);
}

static bool add_runtime(struct archive_writer *archive, const struct runtime_request *request,
                        prof_error *err)
{
    static const char *const names[] = {"profctl-cc.o", "profctl-core.o", "profctl-note.o"};
    struct buf objects[COUNT_OF(names)] = {0};
    struct path dir;
    if (!runtime_objects(request, &dir, err))
        return false;
    if (!link_backend_object(request, dir.s, err))
        return false;
    bool ok = runtime_read_object(request->scratch_dir, "embedded", &objects[0], err);
    if (ok)
        ok = runtime_read_object(dir.s, "core", &objects[1], err);
    if (ok)
        ok = runtime_read_note(dir.s, request, HOOK_EMBEDDED, &objects[2], err);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (ok)
            ok = symbols_visit(&objects[i], make_weak_and_hidden, NULL, err);
        if (ok)
            ok = archive_writer_add(archive, names[i], &objects[i], err);
        buf_free(&objects[i]);
    }
    return ok;
}

static bool rewrite(const char *path, const struct mapping *old, struct archive_writer *archive,
                    const struct runtime_request *request, prof_error *err)
{
    static const char core_symbol[] = "profctl_announce";
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(err, path);
    if (!archive_writer_load(archive, old->data, old->len, err))
        return fail_in(err, path);
    if (memmem(buf_str(&archive->symbols), archive->symbols.len, core_symbol, sizeof core_symbol))
        return true;
    if (!add_runtime(archive, request, err))
        return fail_in(err, path);
    if (!archive_writer_save(archive, path_real(path).s, err))
        return false;
    return chmod(path, status.st_mode & ~(mode_t)S_IFMT) == 0 || fail_errno(err, path);
}

bool runtime_embed(const char *path, const struct runtime_request *request, prof_error *err)
{
    struct archive_writer archive = {0};
    struct mapping old;
    if (!fs_map(path, &old, err))
        return false;
    const bool ok = rewrite(path, &old, &archive, request, err);
    archive_writer_free(&archive);
    fs_unmap(&old);
    return ok;
}
