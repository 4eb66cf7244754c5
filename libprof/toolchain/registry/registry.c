#include "toolchain/registry/registry.h"

#include <inttypes.h>
#include <string.h>

#include "base/fs.h"
#include "object/note.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/llvm/llvm.h"
#include "toolchain/rust/rust.h"

enum { ANSWER_MAX_BYTES = 1 << 20 };

/* GCC comes after Clang, because other compilers define its macro too. */
const struct toolchain *const toolchains[] = {&clang_toolchain, &gcc_toolchain, &rust_toolchain,
                                              NULL};
const struct toolchain *const exchanging_toolchains[] = {&clang_toolchain, &gcc_toolchain, NULL};
const struct backend *const backends[] = {&gcc_backend, &llvm_backend, NULL};

const struct toolchain *toolchain_of_target(const char *target)
{
    registry_each (toolchain, toolchains)
        if (str_starts(target, path_of("%s-", toolchain->name).s))
            return toolchain;
    return NULL;
}

const struct backend *backend_named(const char *name)
{
    registry_each (backend, backends)
        if (str_eq(name, backend->name))
            return backend;
    return NULL;
}

const struct backend *backend_blamed_in(const char *link_errors)
{
    registry_each (backend, backends)
        if (strstr(link_errors, backend->symbol_mark))
            return backend;
    return NULL;
}

bool holds_instrumented_code(const void *data, size_t len)
{
    registry_each (backend, backends)
        if (len && backend->is_instrumented(data, len))
            return true;
    return note_parse(data, len, &(struct binary_note){0}, NULL);
}

bool is_compiler_name(const char *name)
{
    return driver_of(name)->is_program(name);
}

const struct driver *driver_of(const char *program)
{
    registry_each (toolchain, toolchains)
        if (toolchain->driver->is_program(path_base(program)))
            return toolchain->driver;
    return &cc_driver;
}

bool compiler_identify(const char *path, const struct strv *abi, const char *memo_dir,
                       struct compiler *compiler, prof_error *err)
{
    *compiler = (struct compiler){.path = path_absolute(path)};
    const struct driver *driver = driver_of(path);
    uint64_t question = hash_str(compiler->path.s);
    vec_each (option, abi)
        question = hash_and_str(question, *option);
    const struct path memo =
        path_of("%s/%016" PRIx64 ".compiler", memo_dir ? memo_dir : "", question);
    struct buf answer = {0};
    bool ok = memo_dir && fs_read(memo.s, ANSWER_MAX_BYTES, &answer, NULL);
    if (!ok) {
        buf_clear(&answer);
        ok = driver->ask(compiler->path.s, abi, &answer, err);
        if (ok && memo_dir)
            fs_write(memo.s, &answer, 0, NULL);
    }
    for (size_t i = 0; ok && (compiler->toolchain = toolchains[i]); i++)
        if (toolchains[i]->driver == driver && driver->recognize(buf_str(&answer), abi, compiler))
            break;
    buf_free(&answer);
    return ok;
}

bool compiler_is_supported(const struct compiler *compiler, prof_error *err)
{
    if (!compiler->toolchain)
        return fail(err, "%s is not GCC, Clang or rustc for Linux", compiler->path.s);
    const struct backend *backend = compiler->toolchain->backend;
    if (compiler->major < backend->oldest || compiler->major > backend->newest)
        return fail(err, "the profile layout of %s %u is unknown (%u to %u are supported)",
                    compiler->toolchain->title, compiler->major, backend->oldest, backend->newest);
    return true;
}
