#include "toolchain/rust/rust.h"

#include <stdio.h>
#include <string.h>

#include "catch/protocol.h"
#include "toolchain/llvm/llvm.h"

static bool is_program(const char *name)
{
    return program_role(name) == ROLE_RUST_COMPILER;
}

static bool ask(const char *path, const struct strv *abi, struct buf *answer, prof_error *err)
{
    (void)abi;
    return proc_output((char *[]){(char *)path, "-vV", NULL}, answer, err);
}

/* The answer has lines of the form "LABEL: VALUE". */
static struct path field_of(const char *answer, const char *label)
{
    const struct path start = path_of("\n%s: ", label);
    const char *line = strstr(answer, start.s);
    const char *value = line ? line + strlen(start.s) : "";
    return path_of("%.*s", (int)strcspn(value, "\n"), value);
}

/* Each release hashes its symbols anew, so it is a target of its own, such as rust-1.85.1-ABI. */
static bool recognize(const char *answer, const struct strv *abi, struct compiler *compiler)
{
    const struct path release = field_of(answer, "release"), host = field_of(answer, "host");
    const char *triple = abi->len ? str_after(abi->at[0], "--target=") : host.s;
    compiler->major =
        (unsigned)strtoul(field_of(answer, compiler->toolchain->version_label).s, NULL, 10);
    if (!compiler->major || !*release.s || !triple || !strstr(triple, "-linux"))
        return false;
    compiler->version = hash_str(answer);
    snprintf(compiler->target, sizeof compiler->target, "%s-%.*s%.64s", compiler->toolchain->name,
             (int)strspn(release.s, "0123456789."), release.s, abi_of_triple(triple).s);
    return true;
}

static bool compile(const struct job *job, const struct job_source *source, const char *output,
                    prof_error *err)
{
    (void)job, (void)source, (void)output;
    return fail(err, "the crates that use a crate depend on its exact bytes");
}

/* A build script has OUT_DIR, and may put the answer into the program. */
static bool is_version_query(char *const *args)
{
    return args[0] && str_eq(args[0], "-vV") && !args[1] && !getenv("OUT_DIR");
}

/* LTO needs the bitcode of every crate, even of one that has no counts. */
static void adapt(struct call *call, const char *session_dir, enum effort effort)
{
    rust_steady_names(call, session_dir);
    if (effort == EFFORT_MAX && !call->exempt && !rust_option_value(call, "-Clto")) {
        strv_add(&call->args, "-Cembed-bitcode=yes");
        call->rewritten = true;
    }
}

static const struct driver rust_driver = {
    .is_program = is_program,
    .ask = ask,
    .recognize = recognize,
    .parse = rust_parse,
    .fingerprint = rust_fingerprint,
    .compile = compile,
    .variables = (const char *const[]){NULL},
    .named_by = (const char *const[]){"RUSTC", "RUSTC_WRAPPER", NULL},
    .linker_prefix = "-Clink-arg=",
    .makes_twins = true,
    .twin_arguments = rust_twin_arguments,
    .backtrace_symbols = "*9Backtrace13force_capture*",
    .adapt = adapt,
    .is_version_query = is_version_query,
    .ask_anew = "CARGO_CACHE_RUSTC_INFO=0",
};

const struct toolchain rust_toolchain = {
    .name = "rust",
    .title = "rustc's LLVM",
    .driver = &rust_driver,
    .backend = &llvm_backend,
    .version_label = "LLVM version",
    .instrument = rust_instrument,
    .describe = rust_describe,
    .optimize = rust_optimize,
    .raise_effort = rust_raise_effort,
    .finish = rust_finish,
};
