#include "toolchain/llvm/tool.h"

#include <string.h>

#include "base/fs.h"
#include "base/proc.h"
#include "toolchain/llvm/counts.h"

#define TOOL "llvm-profdata"

unsigned llvm_tool_major(const char *tool)
{
    static const char mark[] = "LLVM version ";
    struct buf answer = {0};
    const bool ran =
        *tool && proc_output((char *[]){(char *)tool, "merge", "--version", NULL}, &answer, NULL);
    const char *version = ran ? strstr(buf_str(&answer), mark) : NULL;
    const unsigned major = version ? (unsigned)strtoul(version + strlen(mark), NULL, 10) : 0;
    buf_free(&answer);
    return major;
}

static bool choose(struct path candidate, unsigned major, struct path *tool)
{
    *tool = candidate;
    return fs_exists(candidate.s) && llvm_tool_major(candidate.s) == major;
}

/* Where Debian and Gentoo put it. */
static bool choose_by_version(unsigned major, struct path *tool)
{
    return choose(path_find_program(path_of(TOOL "-%u", major).s), major, tool) ||
           choose(path_of("/usr/lib/llvm/%u/bin/" TOOL, major), major, tool);
}

/* For a compiler that is a script, or that keeps its tools beside its libraries. */
static struct path ask_compiler(const char *compiler, const char *question, const char *then)
{
    struct buf answer = {0};
    proc_output((char *[]){(char *)compiler, (char *)question, NULL}, &answer, NULL);
    const char *line = buf_str(&answer);
    const struct path path =
        *line == '/' ? path_of("%.*s%s", (int)strcspn(line, "\n"), line, then) : (struct path){""};
    buf_free(&answer);
    return path;
}

bool llvm_tool_find(const char *compiler, unsigned major, struct path *tool, prof_error *err)
{
    const struct path first = path_find_program(TOOL);
    if ((compiler && choose(path_of("%s/" TOOL, path_dir(path_real(compiler).s).s), major, tool)) ||
        choose_by_version(major, tool) ||
        (compiler &&
         (choose(ask_compiler(compiler, "-print-prog-name=" TOOL, ""), major, tool) ||
          choose(ask_compiler(compiler, "--print=target-libdir", "/../bin/" TOOL), major, tool))) ||
        choose(first, major, tool))
        return true;
    for (unsigned older = major - 1; major && older >= LLVM_OLDEST; older--)
        if (choose_by_version(older, tool))
            return true;
    const unsigned other = llvm_tool_major(first.s);
    if (other)
        return fail(err,
                    "Clang %u needs " TOOL " %u, but %s is version %u; install LLVM %u's tools",
                    major, major, first.s, other, major);
    return fail(err, "Clang %u needs " TOOL " %u, which is missing; install LLVM %u's tools", major,
                major, major);
}

bool llvm_tool_convert(const char *tool, const struct llvm_text *text, const char *dir,
                       struct buf *profdata, prof_error *err)
{
    struct path in = path_of("%s/profile.proftext", dir), out = path_of("%s/profile.profdata", dir);
    /* As a weighted input, the path may hold a comma. */
    struct path input = path_of("--weighted-input=1,%s", in.s);
    char *const argv[] = {(char *)tool, "merge", "--sparse", "--num-threads=1",
                          "-o",         out.s,   input.s,    NULL};
    if (!fs_write(in.s, &text->out, 0, err) || !proc_output(argv, NULL, err))
        return false;
    return fs_read(out.s, LLVM_PROFILE_MAX_BYTES, profdata, err);
}
