#include "toolchain/registry/registry.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/fs.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/llvm/llvm.h"

enum { ANSWER_MAX_BYTES = 1 << 20 };

/* GCC comes last, because other compilers define its macro too. */
static const struct family *const families[] = {&llvm_family, &gcc_family};

const struct family *family_at(size_t index)
{
    return index < COUNT_OF(families) ? families[index] : NULL;
}

const struct family *family_of_target(const char *target)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *rest = str_after(target, families[i]->name);
        if (rest && *rest == '-')
            return families[i];
    }
    return NULL;
}

const struct family *family_of_runtime(const char *runtime_name)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (str_eq(runtime_name, families[i]->runtime_name))
            return families[i];
    return NULL;
}

const struct family *family_blamed_in(const char *link_errors)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strstr(link_errors, families[i]->symbol_mark))
            return families[i];
    return NULL;
}

/* The answer is the compiler's target on one line, then its predefined macros. */
static bool ask(const char *path, const struct strv *abi, struct buf *answer, prof_error *err)
{
    struct strv argv = {0};
    strv_add(&argv, path);
    strv_extend(&argv, abi->at);
    strv_add(&argv, "-dumpmachine");
    bool ok = (!argv.failed || fail_memory(err)) && proc_output(argv.at, answer, err);
    strv_free(&argv);
    strv_add(&argv, path);
    strv_extend(&argv, abi->at);
    strv_add_all(&argv, "-dM", "-E", "-x", "c", "/dev/null");
    ok = ok && (!argv.failed || fail_memory(err)) && proc_output(argv.at, answer, err);
    strv_free(&argv);
    return ok;
}

static const char *macro_value(const char *answer, const char *macro)
{
    const struct path line = path_of("\n#define %s ", macro);
    const char *found = strstr(answer, line.s);
    return found ? found + strlen(line.s) : NULL;
}

/* The vendor in x86_64-pc-linux-gnu changes nothing about the code. */
static void name_target(const char *answer, const struct strv *abi, struct compiler *compiler)
{
    struct buf name = {0};
    struct strv parts = {0};
    strv_split(&parts, path_of("%.*s", (int)strcspn(answer, "\n"), answer).s, "-");
    buf_printf(&name, "%s-%u", compiler->family->name, compiler->major);
    for (size_t i = 0; i < parts.len; i++)
        if (i != 1 || str_eq(parts.at[i], "linux"))
            buf_printf(&name, "-%s", parts.at[i]);
    vec_each (option, abi)
        if (str_starts(*option, "-m") && !str_eq(*option, "-m64"))
            buf_add_str(&name, *option);
    snprintf(compiler->target, sizeof compiler->target, "%s", buf_str(&name));
    strv_free(&parts);
    buf_free(&name);
}

static void interpret(const char *answer, const struct strv *abi, struct compiler *compiler)
{
    const char *version = macro_value(answer, "__VERSION__");
    if (!version || !macro_value(answer, "__linux__") || macro_value(answer, "__INTEL_COMPILER"))
        return;
    for (size_t i = 0; i < COUNT_OF(families) && !compiler->family; i++) {
        const char *major = macro_value(answer, families[i]->version_macro);
        if (major) {
            compiler->family = families[i];
            compiler->major = (unsigned)strtoul(major, NULL, 10);
            compiler->version = hash_bytes(version, strcspn(version, "\n"));
            name_target(answer, abi, compiler);
        }
    }
}

bool compiler_identify(const char *path, const struct strv *abi, const char *memo_dir,
                       struct compiler *compiler, prof_error *err)
{
    *compiler = (struct compiler){.path = path_absolute(path)};
    uint64_t question = hash_str(compiler->path.s);
    vec_each (option, abi)
        question = hash_and_str(question, *option);
    const struct path memo =
        path_of("%s/%016" PRIx64 ".compiler", memo_dir ? memo_dir : "", question);
    struct buf answer = {0};
    bool ok = memo_dir && fs_read(memo.s, ANSWER_MAX_BYTES, &answer, NULL);
    if (!ok) {
        buf_clear(&answer);
        ok = ask(compiler->path.s, abi, &answer, err);
        if (ok && memo_dir)
            fs_write(memo.s, &answer, 0, NULL);
    }
    if (ok)
        interpret(buf_str(&answer), abi, compiler);
    buf_free(&answer);
    return ok;
}

bool compiler_is_supported(const struct compiler *compiler, prof_error *err)
{
    return compiler->family ? compiler->family->supports(compiler, err)
                            : fail(err, "%s is not GCC or Clang for Linux", compiler->path.s);
}
