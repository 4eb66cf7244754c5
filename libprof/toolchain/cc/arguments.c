/* Reading the options that GCC and Clang share. */
#include "toolchain/cc/cc.h"

#include <string.h>

#include "base/hash.h"
#include "toolchain/response_file.h"

enum option_traits {
    VALUE = 1 << 0,    /* the next argument belongs to it */
    NEUTRAL = 1 << 1,  /* changes no function's shape, except through the preprocessed text */
    DROPPED = 1 << 2,  /* a further compile of the source must not have it */
    ABI = 1 << 3,      /* chooses the target or its headers */
    NO_BUILD = 1 << 4, /* the call makes no object */
    OWN_PROFILE = 1 << 5,
    UNTOUCHED = 1 << 6, /* instrumented code could not run, or our flags could not apply */
    OBJECT = 1 << 7,    /* dropped, but a further compile to an equal object needs it */
};

/*
 * The first row whose patterns match counts. Any other option is taken to change the generated
 * code, which is the safe guess.
 */
static const struct {
    const char *patterns;
    unsigned traits;
} known_options[] = {
    {"-I -D -U -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix "
     "-iwithprefixbefore -imultilib -imultiarch -include-pch -isystem-after -cxx-isystem -A -F "
     "-Xpreprocessor -Xassembler -ivfsoverlay -isysroot",
     VALUE | NEUTRAL},
    {"-o --output -x -MF -MT -MQ -MJ -L -l -T -u -z -e -Xlinker -rpath -dumpdir -dumpbase "
     "-dumpbase-ext -aux-info --serialize-diagnostics -Tbss -Tdata -Ttext",
     VALUE | DROPPED},
    {"-c -MD -MMD -MP -MG -M[FTQJ]?* -Wp,-M* -Wl,* -[Llxo]?* --output=* -shared -static* "
     "-rdynamic -pie -no-pie -s -r -nostdlib -nostartfiles -nodefaultlibs -nolibc -fuse-ld=* "
     "--ld-path=* -save-temps* --save-temps* -v -H -Q -pipe -gsplit-dwarf* -fdump-* -fopt-info* "
     "-fstack-usage -fcallgraph-info* -ftime-report* -ftime-trace* -fsave-optimization-record* "
     "-fdeps-* -fdiagnostics-add-output=* -fdiagnostics-set-output=* -fdiagnostics-format=*",
     DROPPED},
    {"-Wa,* -f*-prefix-map=*", DROPPED | OBJECT},
    {"-[IDUWgw]* -i* -pedantic* -frandom-seed=* -f*diagnostics* -fmessage-length=* "
     "-fmax-errors=* -ferror-limit=* -f*record-*-switches -fdebug-compilation-dir=* "
     "-fprofile-update=* -Qunused-arguments",
     NEUTRAL},
    {"--sysroot -B --gcc-toolchain", VALUE | NEUTRAL | ABI},
    {"--sysroot=* -B?* --gcc-toolchain=* --gcc-install-dir=*", NEUTRAL | ABI},
    {"-target", VALUE | ABI},
    {"-m32 -m64 -mx32 -mabi=* -mfloat-abi=* -m*-endian --target=*", ABI},
    {"--param -Xclang -mllvm -specs -wrapper --config -arch", VALUE},
    {"-E -M -MM -fsyntax-only -### --version --help* --target-help -dump* -print-* --print-* "
     "-cc1* --analyze",
     NO_BUILD},
    {"-fprofile-generate* -fprofile-use* -fprofile-arcs -ftest-coverage --coverage -coverage "
     "-fprofile-instr-* -fcs-profile-generate* -fprofile-sample-use* -fauto-profile* "
     "-fbranch-probabilities -fcoverage-mapping -fprofile-dir=* -fcondition-coverage "
     "-fpath-coverage -fprofile-info-section*",
     OWN_PROFILE},
    {"-ffreestanding -S -m16 -mcmodel=kernel -emit-llvm -fno-profile-* -fmodules-ts -fmodules "
     "-fmodule-* --precompile -fcompare-debug* -fsplit-stack -fpack-struct=* --",
     UNTOUCHED},
};

static unsigned traits_of(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(known_options); i++)
        if (str_matches(option, known_options[i].patterns))
            return known_options[i].traits;
    return 0;
}

/* What configure scripts and their like call the programs that test the compiler. */
static bool is_probe_file(const char *path)
{
    return str_matches(path_base(path), "conftest* conftst* sanitycheck* autotest* ztest[0-9]* "
                                        "test-flag* have_* try.* tmp-conf-* qemu-conf* ffconf*");
}

struct cc_parser {
    struct call *call;
    const char *language;
    bool stops_early, no_libraries, no_start_files, has_libc, has_start_files;
    bool failed;
};

static void take_file(struct cc_parser *parser, const char *name)
{
    struct call *call = parser->call;
    const bool by_suffix = str_eq(parser->language, "none");
    const char *suffix = path_suffix(name);
    call->probe |= is_probe_file(name);
    if (str_matches(name, "- /dev/std* /dev/null /dev/fd/* /proc/*/fd/*")) {
        call->probe = call->reads_input = true;
        call->untouched = "its source is not a file";
    }
    if (by_suffix ? str_matches(suffix, ".c .cc .cp .cpp .cxx .c++ .C .CPP")
                  : str_matches(parser->language, "c c++")) {
        parser->failed |= !vec_add(&call->sources, (struct call_source){name, parser->language});
        return;
    }
    if (by_suffix ? str_matches(suffix, ".h .hh .hpp .hxx .H .h++ .tcc")
                  : str_ends(parser->language, "-header")) {
        call->untouched = "a precompiled header";
        parser->stops_early = true;
    } else if (by_suffix ? str_matches(suffix, ".i .ii .m .mm .f* .F* .d .go .ad[bs] .cu")
                         : !str_starts(parser->language, "assembler")) {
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

static void note_library(struct cc_parser *parser, const char *name)
{
    parser->has_libc |= str_eq(name, "c");
    parser->call->own_profile |= str_eq(name, "gcov");
}

static void note_meaning(struct cc_parser *parser, const char *option, const char *next)
{
    struct call *call = parser->call;
    const char *value;
    if ((value = value_of(option, next, "-o")) || (value = str_after(option, "--output=")) ||
        (value = str_eq(option, "--output") ? next : NULL))
        call->output = value;
    else if ((value = value_of(option, next, "-x")))
        parser->language = value;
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
    if (str_matches(option, "-save-temps=* --save-temps=*"))
        call->dumps_here = str_ends(option, "=cwd");
    if (str_matches(option, "-save-temps=* --save-temps=* -dumpdir"))
        call->dump_dir_is_void = !str_eq(option, "-dumpdir");
    parser->stops_early |= str_matches(option, "-c -S");
    parser->no_libraries |= str_matches(option, "-nostdlib -nodefaultlibs -nolibc");
    parser->no_start_files |= str_matches(option, "-nostdlib -nostartfiles");
    call->shared |= str_matches(option, "-shared --shared -Wl,-shared");
    call->relocatable |= str_matches(option, "-r -Wl,-r -Wl,-r,* -Wl,--relocatable");
    call->sets_colour |= str_matches(option, "-f*diagnostics-color* -f*color-diagnostics");
}

/* Gives the number of arguments used. */
static size_t take_option(struct cc_parser *parser, char *const *arg)
{
    struct call *call = parser->call;
    const unsigned traits = traits_of(*arg);
    const size_t words = traits & VALUE && arg[1] ? 2 : 1;
    note_meaning(parser, *arg, words == 2 ? arg[1] : NULL);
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
    struct cc_parser parser = {.call = call, .language = "none"};
    for (size_t i = 0; i < call->args.len;) {
        char *const *arg = &call->args.at[i];
        if ((*arg)[0] == '-' && (*arg)[1]) {
            i += take_option(&parser, arg);
        } else {
            take_file(&parser, *arg);
            i++;
        }
    }
    /* A link may name nothing but libraries. */
    call->builds &= call->sources.len || call->inputs.len || call->output;
    call->links = call->builds && !parser.stops_early;
    call->explicit_libc = parser.no_libraries && parser.has_libc;
    call->bare = call->links && !call->relocatable &&
                 ((parser.no_libraries && !parser.has_libc) ||
                  (parser.no_start_files && !call->shared && !parser.has_start_files));
    if (call->output)
        call->probe |= is_probe_file(call->output) || str_matches(call->output, "- /dev/null");
    if (parser.failed || call->inputs.failed || call->options.failed || call->abi.failed ||
        call->object_options.failed)
        return fail_memory(err);
    return true;
}
