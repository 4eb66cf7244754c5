/* lld, opt and llc: --time-trace. */
#include <string.h>

#include "trace/record/probe.h"
#include "trace/record/tools.h"

/* lld changed its spelling in version 15, and each rejects the other. */
#define OLD_SPELLING "--time-trace-file="
#define NEW_SPELLING "--time-trace="
#define TRACES_ALREADY "*-time-trace*"

/* `escape`, if not NULL, goes before each word. */
static void add_word(struct strv *argv, const char *escape, const char *word)
{
    if (escape)
        strv_add(argv, escape);
    strv_add(argv, word);
}

static void add_flags(struct strv *argv, const char *escape, const struct traced_call *traced,
                      const char *spelling)
{
    if (str_eq(spelling, OLD_SPELLING))
        add_word(argv, escape, "--time-trace");
    add_word(argv, escape, path_of("%s%s", spelling, traced_part(traced, "llvm.json").s).s);
    add_word(argv, escape, path_of("--time-trace-granularity=%u", traced_granularity(traced)).s);
}

/* The question is an escape (or "") and a command. */
static struct path find_spelling(const struct traced_call *traced, char *const *question)
{
    static const char *const spellings[] = {OLD_SPELLING, NEW_SPELLING};
    const char *escape = *question[0] ? question[0] : NULL;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct strv argv = {0};
        strv_extend(&argv, question + 1);
        add_flags(&argv, escape, traced, spellings[i]);
        add_word(&argv, escape, "--version");
        /* GNU ld answers --version without looking at the other options. */
        struct path version;
        const bool accepted = !argv.failed && probe_run(argv.at, NULL, &version) &&
                              (!escape || strstr(version.s, "LLD"));
        strv_free(&argv);
        if (accepted)
            return path_of("%s", spellings[i]);
    }
    return (struct path){""};
}

static void add_flags_if_accepted(struct traced_call *traced, char *const *question)
{
    if (!traced_open_parts(traced))
        return;
    const struct path spelling = probe_once(traced, question, find_spelling);
    if (*spelling.s)
        add_flags(&traced->flags, *question[0] ? question[0] : NULL, traced, spelling.s);
}

void trace_driver_link(struct traced_call *traced, const struct trace_call *call)
{
    if (args_match(call->args, TRACES_ALREADY " -flavor -Wl,-m*pe* *mingw* *windows*"))
        return;
    struct strv question = {0};
    strv_add_all(&question, "-Xlinker", call->tool);
    /* Keep what chooses the linker. */
    for (char *const *arg = call->args; arg && *arg; arg++) {
        if (str_matches(*arg, "-B -target --config --sysroot -specs") && arg[1]) {
            strv_add_all(&question, arg[0], arg[1]);
            arg++;
        } else if (str_matches(*arg, "-fuse-ld=* --ld-path=* -B?* --target=* --config* -m32 -m64 "
                                     "--no-default-config --sysroot=* --gcc-* *-specs=*")) {
            strv_add(&question, *arg);
        }
    }
    if (!question.failed)
        add_flags_if_accepted(traced, question.at);
    strv_free(&question);
}

static const char *output_of(char *const *argv)
{
    const char *output = NULL;
    for (; *argv; argv++)
        if (str_eq(*argv, "-o") && argv[1])
            output = *++argv;
    return output;
}

static bool run_llvm_tool(struct traced_call *traced)
{
    const char *const question[] = {"", traced->proc.program, NULL};
    /* A response file may hold anything, and lld's other flavours have other options. */
    if (!args_match(traced->proc.argv + 1, TRACES_ALREADY " @* -flavor i386pe* *arm*pe thumb2pe"))
        add_flags_if_accepted(traced, (char *const *)question);
    if (!traced_run(traced, 1))
        return false;
    traced_add_parts(traced, NULL);
    return true;
}

bool record_lld(struct traced_call *traced)
{
    if (!run_llvm_tool(traced))
        return false;
    const char *output = output_of(traced->proc.argv);
    traced_add_call(traced, "Link", traced->proc.argv[0], output ? output : "a.out");
    return true;
}

bool record_opt_or_llc(struct traced_call *traced)
{
    if (!run_llvm_tool(traced))
        return false;
    const char *input = NULL, *output = output_of(traced->proc.argv);
    for (char *const *arg = traced->proc.argv + 1; *arg; arg++)
        if (*arg != output && str_matches(*arg, "[!-]*.ll [!-]*.bc"))
            input = *arg;
    struct trace_span *span = traced_add_call(traced, "Compile", traced->proc.argv[0], input);
    if (traced->parent && input && output)
        ghc_name_module(traced, span, input, output);
    return true;
}
