#include "toolchain/cc/options.h"

#include <string.h>

#include "base/vec.h"

/* The first row whose patterns match counts. tests/unit/options_test.c checks VALUE. */
static const struct {
    const char *patterns;
    unsigned traits;
} known_options[] = {
    {"-I -D -U -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix "
     "-iwithprefixbefore -imultilib -imultiarch -include-pch -isystem-after -cxx-isystem -A -F "
     "-Xpreprocessor -Xassembler -Xclangas -ivfsoverlay -vfsoverlay --vfsoverlay -isysroot "
     "-iwithsysroot -iframework -iframeworkwithsysroot -iapinotes-modules -stdlib++-isystem "
     "--embed-directory --system-header-prefix --no-system-header-prefix -fdebug-compilation-dir",
     VALUE | NEUTRAL},
    {"-o -x -MF -MT -MQ -MJ -L -l -T -u -z -e -h -R -b -Xlinker -rpath -undefined -filelist "
     "-dumpdir -dumpbase -dumpbase-ext -aux-info -serialize-diagnostics --serialize-diagnostics "
     "-Tbss -Tdata -Ttext -dependency-file -dependency-dot -module-dependency-dir -dsym-dir "
     "-gen-cdb-fragment-path --rtlib --dyld-prefix -Xoffload-linker*",
     VALUE | DROPPED},
    {"-c -MD -MMD -MP -MG -M[FTQJ]?* -Wp,-M* -Wl,* -[Llxo]?* -shared -static* -rdynamic -pie "
     "-no-pie -s -r -nostdlib -nostartfiles -nodefaultlibs -nolibc -fuse-ld=* --ld-path=* "
     "-save-temps* -save-stats* -v -H -Q -P -C -CC -d[DIMNU] -pipe -time* -gsplit-dwarf* -fdump-* "
     "-fopt-info* -fstack-usage -fcallgraph-info* -ftime-report* -ftime-trace* -fproc-stat-report* "
     "-fsave-optimization-record* -foptimization-record-* -fthin-link-bitcode=* -fdeps-* "
     "-fdiagnostics-add-output=* -fdiagnostics-set-output=* -fdiagnostics-format=*",
     DROPPED},
    {"-Wa,* -f*-prefix-map=*", DROPPED | OBJECT},
    {"--sysroot -B --gcc-toolchain -resource-dir -ccc-install-dir -ccc-gcc-name",
     VALUE | NEUTRAL | ABI},
    {"--sysroot=* -B?* --gcc-toolchain=* --gcc-install-dir=*", NEUTRAL | ABI},
    {"-target", VALUE | ABI},
    {"-m32 -m64 -mx32 -mabi=* -mfloat-abi=* -m*-endian --target=*", ABI},
    {"--param -Xclang -mllvm -specs -wrapper --config -arch --stdlib -G -V -meabi -mthread-model "
     "-ftrapv-handler -fxray-instruction-threshold -fmodules-user-build-path",
     VALUE},
    /* Those for other languages, processors and systems. */
    {"-J -Hd -Hf -Xf -gnatO -fintrinsic-modules-path --intrinsic-modules-path --output-pch "
     "-copyext "
     "-dialect -truncate -preprocess -mmlir -hlsl-entry -validator-version -Xanalyzer "
     "--analyzer-output -Xarch_* -Xcuda-* -Xopenmp-target* -darwin-target-variant* -ccc-*-migrate "
     "-arcmt-migrate-report-output -fexperimental-openacc-macro-override",
     VALUE},
    {"-working-directory", VALUE | UNTOUCHED},
    {"-E -M -MM -fsyntax-only -### --version --help* --target-help -dump* -print-* --print-* "
     "-cc1* --analyze",
     NO_BUILD},
    {"-fprofile-generate* -fprofile-use* -fprofile-arcs -ftest-coverage --coverage -coverage "
     "-fprofile-instr-* -fcs-profile-generate* -fprofile-sample-use* -fauto-profile* "
     "-fbranch-probabilities -fcoverage-mapping -fprofile-dir=* -fcondition-coverage "
     "-fpath-coverage -fprofile-info-section*",
     OWN_PROFILE},
    /* A module mapper that is a program or a socket would take our own compiles for the build's. */
    {"-ffreestanding -S -m16 -mcmodel=kernel -emit-llvm -fno-profile-* -fmodule-header* "
     "-fmodule-only -fmodule-output* -fmodule-file=* -fprebuilt-module-path=* --precompile "
     "-fmodule-mapper=[|=\\<]* -fmodule-mapper=*:* -fcompare-debug* -fsplit-stack -fpack-struct=* "
     "-working-directory* -Wp,*,-M* --",
     UNTOUCHED},
    {"-[IDUWgw]* -i* -pedantic* -frandom-seed=* -f*diagnostics* -fmessage-length=* -fmax-errors=* "
     "-ferror-limit=* -f*record-*-switches -fdebug-compilation-dir=* -fprofile-update=* "
     "-Qunused-arguments -fmodule-mapper=*",
     NEUTRAL},
};

unsigned option_traits(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(known_options); i++)
        if (str_matches(option, known_options[i].patterns))
            return known_options[i].traits;
    return 0;
}

/* A short form that ends in '=' or is one of -O, -g, -d and -m has its value joined to it. */
static const struct long_option {
    const char *name, *short_form;
    bool needs_value;
} long_options[] = {
    {"assemble", "-S", false},
    {"assert", "-A", true},
    {"comments", "-C", false},
    {"compile", "-c", false},
    {"debug", "-g", false},
    {"define-macro", "-D", true},
    {"dependencies", "-M", false},
    {"dump", "-d", true},
    {"dumpbase", "-dumpbase", true},
    {"dumpbase-ext", "-dumpbase-ext", true},
    {"dumpdir", "-dumpdir", true},
    {"entry", "-e", true},
    {"for-assembler", "-Xassembler", true},
    {"for-linker", "-Xlinker", true},
    {"force-link", "-u", true},
    {"imacros", "-imacros", true},
    {"include", "-include", true},
    {"include-directory", "-I", true},
    {"include-directory-after", "-idirafter", true},
    {"include-prefix", "-iprefix", true},
    {"include-with-prefix", "-iwithprefix", true},
    {"include-with-prefix-after", "-iwithprefix", true},
    {"include-with-prefix-before", "-iwithprefixbefore", true},
    {"language", "-x", true},
    {"library-directory", "-L", true},
    {"machine", "-m", true},
    {"no-line-commands", "-P", false},
    {"no-standard-libraries", "-nostdlib", false},
    {"optimize", "-O", false},
    {"output", "-o", true},
    {"pie", "-pie", false},
    {"pipe", "-pipe", false},
    {"prefix", "-B", true},
    {"preprocess", "-E", false},
    {"print-missing-file-dependencies", "-MG", false},
    {"save-temps", "-save-temps", false},
    {"shared", "-shared", false},
    {"specs", "-specs=", true},
    {"static", "-static", false},
    {"static-pie", "-static-pie", false},
    {"std", "-std=", true},
    {"trace-includes", "-H", false},
    {"undefine-macro", "-U", true},
    {"user-dependencies", "-MM", false},
    {"verbose", "-v", false},
    {"write-dependencies", "-MD", false},
    {"write-user-dependencies", "-MMD", false},
};

static const struct long_option *find_long(const char *name)
{
    const size_t len = strcspn(name, "=");
    for (size_t i = 0; i < COUNT_OF(long_options); i++)
        if (strlen(long_options[i].name) == len && strncmp(long_options[i].name, name, len) == 0)
            return &long_options[i];
    return NULL;
}

static void add_short(const char *form, const char *value, struct strv *out)
{
    if (!value)
        strv_add(out, form);
    else if (option_traits(form) & VALUE)
        strv_add_all(out, form, value);
    else
        strv_addf(out, "%s%s%s", form, str_matches(form, "-[Ogdm] *=") ? "" : "=", value);
}

/* Gives the number of arguments used. */
static size_t shorten(char *const *arg, struct strv *out)
{
    const char *name = str_after(*arg, "--"), *equals = strchr(*arg, '=');
    const struct long_option *known = name ? find_long(name) : NULL;
    if (known && (equals || !known->needs_value || arg[1])) {
        const bool takes_next = known->needs_value && !equals;
        add_short(known->short_form, takes_next ? arg[1] : equals ? equals + 1 : NULL, out);
        return takes_next ? 2 : 1;
    }
    /* GCC reads any other --word as -fword, which matters here for these alone. */
    if (name &&
        str_matches(name, "lto lto=* no-lto profile-* test-coverage freestanding syntax-only"))
        strv_addf(out, "-f%s", name);
    else
        strv_add(out, *arg);
    if (**arg != '-' || !arg[1] || !(option_traits(*arg) & VALUE))
        return 1;
    strv_add(out, arg[1]);
    return 2;
}

void options_shorten(struct strv *args)
{
    bool has_long = false;
    vec_each (arg, args)
        has_long |= str_starts(*arg, "--");
    if (!has_long)
        return;
    struct strv shortened = {0};
    for (size_t i = 0; i < args->len;)
        i += shorten(&args->at[i], &shortened);
    strv_free(args);
    *args = shortened;
}
