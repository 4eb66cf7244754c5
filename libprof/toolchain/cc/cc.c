#include "toolchain/cc/cc.h"

#include <stdio.h>
#include <string.h>

#include "catch/protocol.h"

static bool is_program(const char *name)
{
    return program_role(name) == ROLE_COMPILER;
}

/* The answer is the compiler's target on one line, then its predefined macros. */
static bool ask(const char *path, const struct strv *abi, struct buf *answer, prof_error *err)
{
    static char *const questions[][6] = {{"-dumpmachine"}, {"-dM", "-E", "-x", "c", "/dev/null"}};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(questions); i++) {
        struct strv argv = {0};
        strv_add(&argv, path);
        strv_extend(&argv, abi->at);
        strv_extend(&argv, questions[i]);
        ok = argv.failed ? fail_memory(err) : proc_output(argv.at, answer, err);
        strv_free(&argv);
    }
    return ok;
}

static const char *macro_value(const char *answer, const char *macro)
{
    const struct path line = path_of("\n#define %s ", macro);
    const char *found = strstr(answer, line.s);
    return found ? found + strlen(line.s) : NULL;
}

static void name_target(const char *answer, const struct strv *abi, struct compiler *compiler)
{
    struct buf name = {0};
    const struct path triple = path_of("%.*s", (int)strcspn(answer, "\n"), answer);
    buf_printf(&name, "%s-%u%s", compiler->toolchain->name, compiler->major,
               abi_of_triple(triple.s).s);
    vec_each (option, abi)
        if (str_starts(*option, "-m") && !str_eq(*option, "-m64"))
            buf_add_str(&name, *option);
    snprintf(compiler->target, sizeof compiler->target, "%s", buf_str(&name));
    buf_free(&name);
}

static bool recognize(const char *answer, const struct strv *abi, struct compiler *compiler)
{
    const char *version = macro_value(answer, "__VERSION__");
    const char *major = macro_value(answer, compiler->toolchain->version_label);
    if (!version || !major || !macro_value(answer, "__linux__") ||
        macro_value(answer, "__INTEL_COMPILER"))
        return false;
    compiler->major = (unsigned)strtoul(major, NULL, 10);
    compiler->version = hash_bytes(version, strcspn(version, "\n"));
    name_target(answer, abi, compiler);
    return true;
}

static bool compile(const struct job *job, const struct job_source *source, const char *output,
                    prof_error *err)
{
    struct strv flags = {0};
    strv_extend(&flags, job->call->object_options.at);
    strv_add_all(&flags, "-c", "-o", output);
    const bool ok = cc_compile(job, source, &flags, NULL, err);
    strv_free(&flags);
    return ok;
}

/* Any other variable that matters, to a script in the compiler's place say, shows in the check. */
static const char *const variables[] = {"PATH",
                                        "LD_LIBRARY_PATH",
                                        "CPATH",
                                        "C_INCLUDE_PATH",
                                        "CPLUS_INCLUDE_PATH",
                                        "LIBRARY_PATH",
                                        "LD_RUN_PATH",
                                        "GCC_EXEC_PREFIX",
                                        "COMPILER_PATH",
                                        "SOURCE_DATE_EPOCH",
                                        "CCC_OVERRIDE_OPTIONS",
                                        "LANG",
                                        "LC_ALL",
                                        "LC_CTYPE",
                                        NULL};

const struct driver cc_driver = {
    .is_program = is_program,
    .ask = ask,
    .recognize = recognize,
    .parse = cc_parse,
    .fingerprint = cc_fingerprint,
    .compile = compile,
    .variables = variables,
    .named_by = (const char *const[]){"CC", "CXX", NULL},
    .linker_prefix = "",
    .makes_twins = true,
};

bool cc_run(const struct job *job, const struct job_source *source, const struct strv *extra,
            struct proc proc, prof_error *err)
{
    struct strv argv = {0};
    strv_add(&argv, job->compiler->path.s);
    strv_extend(&argv, job->call->options.at);
    strv_extend(&argv, extra->at);
    if (source->given->language)
        strv_add_all(&argv, "-x", source->given->language);
    strv_add_all(&argv, "-w", source->given->spelling);
    proc.argv = argv.at;
    proc.dir = job->dir;
    proc.env = job->helper_env;
    const bool ok = argv.failed || extra->failed ? fail_memory(err) : proc_check(proc, err);
    strv_free(&argv);
    return ok;
}

bool cc_compile(const struct job *job, const struct job_source *source, const struct strv *extra,
                struct buf *out, prof_error *err)
{
    return cc_run(job, source, extra, (struct proc){.out = out}, err);
}
