/* Reading the options that GCC and Clang share. */
#include "toolchain/cc/cc.h"

#include <string.h>

#include "base/hash.h"
#include "toolchain/cc/options.h"
#include "toolchain/response_file.h"

/* What configure scripts and their like call the programs that test the compiler. */
static bool is_probe_file(const char *path)
{
    return str_matches(path_base(path), "conftest* conftst* sanitycheck* autotest* ztest[0-9]* "
                                        "test-flag* have_* try.* tmp-conf-* qemu-conf* ffconf*");
}

struct cc_parser {
    struct call *call;
    const char *language;  /* the -x in force, or NULL */
    size_t language_files; /* how many files have followed it */
    bool stops_early, no_libraries, no_start_files, has_libc, has_start_files;
    bool failed;
};

/* g++ takes a .c file for C++ unless it is the first file after an -x, even after "-x none". */
static const char *language_of_next_file(struct cc_parser *parser, const char *suffix)
{
    if (!parser->language || parser->language_files++ == 0)
        return parser->language;
    if (str_eq(parser->language, "c") && str_eq(suffix, ".c"))
        parser->call->untouched = "compilers disagree on a second .c file after -x c";
    return str_eq(parser->language, "none") ? NULL : parser->language;
}

static void take_file(struct cc_parser *parser, const char *name)
{
    struct call *call = parser->call;
    const char *suffix = path_suffix(name);
    const char *language = language_of_next_file(parser, suffix);
    const bool by_suffix = !language || str_eq(language, "none");
    call->probe |= is_probe_file(name);
    call->for_go |= str_matches(name, "*/go-link-[0-9]*/*");
    if (str_matches(name, "- /dev/std* /dev/null /dev/fd/* /proc/*/fd/*")) {
        call->probe = call->reads_input = true;
        call->untouched = "its source is not a file";
    }
    if (by_suffix ? str_matches(suffix, ".c .cc .cp .cpp .cxx .c++ .C .CPP")
                  : str_matches(language, "c c++")) {
        parser->failed |= !vec_add(&call->sources, (struct call_source){name, language});
        return;
    }
    if (by_suffix ? str_matches(suffix, ".h .hh .hpp .hxx .H .h++ .tcc")
                  : str_ends(language, "-header")) {
        call->untouched = "a precompiled header";
        parser->stops_early = true;
    } else if (by_suffix ? str_matches(suffix, ".i .ii .m .mm .f* .F* .d .go .ad[bs] .cu")
                         : !str_starts(language, "assembler")) {
        call->untouched = "not C or C++ source";
    }
    parser->has_libc |= str_matches(path_base(name), "libc.so* libc.a");
    parser->has_start_files |= str_matches(path_base(name), "crt1.o Scrt1.o rcrt1.o");
    strv_add(&call->inputs, name);
}

/* The option's value if it is `name`, whether joined to it or not. */
static const char *value_of(const char *option, const char *next, const char *name)
{
    const char *joined = str_after(option, name);
    return joined && !*joined ? next : joined;
}

static void note_language(struct cc_parser *parser, const char *language)
{
    parser->language = language;
    parser->language_files = 0;
}

static void note_library(struct cc_parser *parser, const char *name)
{
    parser->has_libc |= str_eq(name, "c");
    parser->call->own_profile |= str_eq(name, "gcov");
}

static void note_meaning(struct cc_parser *parser, const char *option, const char *next)
{
    struct call *call = parser->call;
    const char *value;
    if ((value = value_of(option, next, "-o")))
        call->output = value;
    else if ((value = value_of(option, next, "-x")))
        note_language(parser, value);
    else if ((value = value_of(option, next, "-l")))
        note_library(parser, value);
    else if (str_eq(option, "-dumpdir"))
        call->dump_dir = next;
    else if (str_eq(option, "-dumpbase"))
        call->dump_base = next;
    else if (str_eq(option, "-dumpbase-ext"))
        call->dump_suffix = next;
    else if (str_matches(option, "-flto -flto=* -fno-lto"))
        call->lto = !str_eq(option, "-fno-lto");
    if (str_matches(option, "-save-temps=*"))
        call->dumps_here = str_ends(option, "=cwd");
    if (str_matches(option, "-save-temps=* -dumpdir"))
        call->dump_dir_is_void = !str_eq(option, "-dumpdir");
    parser->stops_early |= str_matches(option, "-c -S");
    parser->no_libraries |= str_matches(option, "-nostdlib -nodefaultlibs -nolibc");
    parser->no_start_files |= str_matches(option, "-nostdlib -nostartfiles");
    call->modules |= str_matches(option, "-fmodules -fmodules-ts -fcxx-modules");
    call->sets_colour |= str_matches(option, "-f*diagnostics-color* -f*color-diagnostics");
}

static void note_kind_of_link(struct call *call, const char *option, const char *next)
{
    if (!str_matches(option, "-shared -r -Wl,* -Xlinker"))
        return;
    const struct path words = path_of(",%s,", next ? next : option);
    call->shared |= str_matches(words.s, "*,-shared,* *,--shared,* *,-Bshareable,*");
    call->relocatable |= str_matches(words.s, "*,-r,* *,--relocatable,* *,-relocatable,*");
}

static void note_kind_of_code(struct call *call, const char *option, const char *next)
{
    const char *macro = value_of(option, next, "-D");
    if (macro && str_matches(macro, "__KERNEL__ __KERNEL__=*"))
        call->untouched = "it is kernel code";
    if (next && str_matches(option, "-Xpreprocessor -Xclang") &&
        str_matches(next, "-M* -dependency-*"))
        call->untouched = "it passes dependency options past the driver";
    /* Go hides its temporary folder from every compile. */
    call->for_go |= str_matches(option, "-f*-prefix-map=*=/tmp/go-build");
}

/* Gives the number of arguments used. */
static size_t take_option(struct cc_parser *parser, char *const *arg)
{
    struct call *call = parser->call;
    const unsigned traits = option_traits(*arg);
    const size_t words = traits & VALUE && arg[1] ? 2 : 1;
    const char *next = words == 2 ? arg[1] : NULL;
    note_meaning(parser, *arg, next);
    note_kind_of_link(call, *arg, next);
    note_kind_of_code(call, *arg, next);
    call->builds &= !(traits & NO_BUILD);
    call->own_profile |= (traits & OWN_PROFILE) != 0;
    if (traits & (UNTOUCHED | OWN_PROFILE))
        call->untouched = *arg;
    if (traits & OBJECT)
        strv_add(&call->object_options, *arg);
    for (size_t i = 0; i < words && !(traits & DROPPED); i++) {
        strv_add(&call->options, arg[i]);
        if (traits & ABI)
            strv_add(&call->abi, arg[i]);
        if (!(traits & NEUTRAL))
            call->codegen = hash_and_str(call->codegen, arg[i]);
    }
    return words;
}

bool cc_parse(char *const *args, struct call *call, prof_error *err)
{
    *call = (struct call){.builds = true};
    if (!response_expand(args, &call->args, err))
        return false;
    options_shorten(&call->args);
    struct cc_parser parser = {.call = call};
    for (size_t i = 0; i < call->args.len;) {
        char *const *arg = &call->args.at[i];
        if ((*arg)[0] == '-' && (*arg)[1]) {
            i += take_option(&parser, arg);
        } else {
            take_file(&parser, *arg);
            i++;
        }
    }
    if (call->for_go)
        call->untouched = "Go would cache it without knowing of profctl's flags";
    /* A link may name nothing but libraries. */
    call->builds &= call->sources.len || call->inputs.len || call->output;
    call->links = call->builds && !parser.stops_early;
    call->explicit_libc = parser.no_libraries && parser.has_libc;
    call->bare = call->links && !call->relocatable &&
                 ((parser.no_libraries && !parser.has_libc) ||
                  (parser.no_start_files && !call->shared && !parser.has_start_files));
    if (call->output)
        call->probe |= is_probe_file(call->output) || str_matches(call->output, "- /dev/null");
    if (parser.failed || call->args.failed || call->inputs.failed || call->options.failed ||
        call->abi.failed || call->object_options.failed)
        return fail_memory(err);
    return true;
}
