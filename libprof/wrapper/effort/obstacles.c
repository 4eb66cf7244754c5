#include "wrapper/effort/obstacles.h"

#include <string.h>

bool allows_higher_effort(const struct call *compile, prof_error *why)
{
    const char *const level = last_option(&compile->options, "-O -O? -Ofast");
    if (!level)
        return fail(why, "it has no -O2 or -O3");
    return str_matches(level, "-O[2-9] -Ofast") || fail(why, "it has %s", level);
}

bool compiles_for_library(const struct call *call)
{
    const char *const choice = last_option(&call->options, "-f[pP][iI][cCeE] -fno-[pP][iI][cC]");
    return choice && str_matches(choice, "-fpic -fPIC");
}

static bool refuse_options(const struct strv *options, const char *patterns, prof_error *why)
{
    const char *const option = last_option(options, patterns);
    return !option || fail(why, "it has %s", option);
}

bool sources_allow_lto(const struct job *job, prof_error *why)
{
    vec_each (source, &job->sources) {
        if (source->hazards.has_top_level_asm)
            return fail(why, "%s has top-level assembler", source->path);
        if (source->hazards.has_named_section)
            return fail(why, "%s names a section, whose contents LTO may drop", source->path);
        if (source->hazards.has_versions)
            return fail(why, "%s has a function in several versions", source->path);
    }
    return refuse_options(&job->call->args, OPTIONS_AGAINST_LTO, why);
}

static bool linker_reads_bytecode(const struct job *job, prof_error *why)
{
    const char *const unable = job->compiler->toolchain->tuning->unable_linker;
    if (!unable)
        return true;
    struct strv argv = {0};
    struct buf answer = {0};
    strv_add(&argv, job->compiler->path.s);
    strv_extend(&argv, job->call->abi.at);
    vec_each (arg, &job->call->args)
        if (str_matches(*arg, "-fuse-ld=* --ld-path=*"))
            strv_add(&argv, *arg);
    strv_add(&argv, "-Wl,--version");
    bool ok = argv.failed ? fail_memory(why) : proc_output(argv.at, &answer, why);
    const char *const version = buf_str(&answer);
    if (ok && strstr(version, unable))
        ok = fail(why, "its linker cannot read %s's bytecode: %.*s",
                  job->compiler->toolchain->title, (int)strcspn(version, "\n"), version);
    strv_free(&argv);
    buf_free(&answer);
    return ok;
}

bool link_allows_lto(const struct job *job, prof_error *why)
{
    const struct call *call = job->call;
    if (call->relocatable)
        return fail(why, "it is a partial link");
    if (call->bare || call->own_profile)
        return fail(why, "it has its own start-up code or profile flags");
    struct strv words = {0};
    vec_each (arg, &call->args)
        strv_split(&words, *arg, str_starts(*arg, "-Wl,") ? "," : "");
    /* These act on the symbols between objects or on the objects' names, or may hide such options.
     */
    bool ok = words.failed ? fail_memory(why)
                           : refuse_options(&words,
                                            "-fno-lto -fno-use-linker-plugin --wrap* -wrap -wrap=* "
                                            "--defsym* -defsym* -T* --script* -Map* --Map* "
                                            "--print-map --out-implib* @*",
                                            why);
    if (ok)
        ok = linker_reads_bytecode(job, why);
    strv_free(&words);
    return ok;
}
