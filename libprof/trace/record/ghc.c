/* GHC as shipped: allocations from -ddump-timings, and start times from the eventlog. */
#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "trace/read.h"
#include "trace/record/output.h"
#include "trace/record/probe.h"
#include "trace/record/tools.h"

#define NOT_COMPILING_FLAGS                                                                        \
    "--interactive -e --run --info --numeric-version -V -\\? --print-* --show-* --supported-* "    \
    "--abi-hash --frontend -M -E"
/* With these, the lines that tracing adds would go elsewhere, or be the user's to see. */
#define LEAVE_ALONE_FLAGS                                                                          \
    "-ddump-timings -ddump-to-file -ddump-json -fdiagnostics-as-json -v -v[2-9] -dshow-passes "    \
    "-dverbose-* -ol*"

enum { MAX_RESPONSE_BYTES = 16 << 20 };

static void expand_arguments(char *const *argv, struct strv *args)
{
    for (argv++; *argv; argv++) {
        struct buf text = {0};
        if (**argv == '@' && fs_read(*argv + 1, MAX_RESPONSE_BYTES, &text, NULL))
            strv_split(args, buf_str(&text), " \t\r\n\"'");
        else
            strv_add(args, *argv);
        buf_free(&text);
    }
}

static void add_eventlog_flags(struct strv *argv, const char *log)
{
    strv_add_all(argv, "+RTS", "-l-au", path_of("-ol%s", log).s, "-RTS");
}

static void add_library_dir(struct strv *env, const char *dir)
{
    const char *before = getenv("LD_LIBRARY_PATH");
    const bool has_others = before && *before;
    strv_addf(env, "LD_LIBRARY_PATH=%s%s%s", dir, has_others ? ":" : "", has_others ? before : "");
}

/*
 * Before 9.4, GHC's own runtime cannot write an eventlog. But it ships one that can, and a link to
 * that under the usual name takes its place.
 */
static void link_logging_runtime(const char *libdir, const char *dir)
{
    static const char logging[] = "libHSrts_thr_l-";
    glob_t found;
    if (glob(path_of("%s/rts*/%sghc*.so", libdir, logging).s, 0, NULL, &found) != 0)
        return;
    const char *version = path_base(found.gl_pathv[0]) + strlen(logging);
    if (symlink(found.gl_pathv[0], path_of("%s/libHSrts_thr-%s", dir, version).s) != 0)
        rmdir(dir);
    globfree(&found);
}

/* Answers with a folder for LD_LIBRARY_PATH, given which GHC writes an eventlog. */
static struct path find_eventlog_runtime(const struct traced_call *traced, char *const *question)
{
    const char *const ghc = question[1], *const ask_libdir[] = {ghc, "--print-libdir", NULL};
    const struct path dir = path_of("%s/ghc-%016" PRIx64, traced->build->dir, hash_random());
    const struct path log = path_of("%s/probe.eventlog", dir.s);
    struct path libdir;
    if (!probe_run((char *const *)ask_libdir, NULL, &libdir) || !fs_make_dirs(dir.s, 0755, NULL))
        return (struct path){""};
    link_logging_runtime(libdir.s, dir.s);

    struct strv argv = {0}, env = {0};
    strv_add(&argv, ghc);
    add_eventlog_flags(&argv, log.s);
    strv_add(&argv, "--numeric-version");
    add_library_dir(&env, dir.s);
    const bool works = !argv.failed && probe_run(argv.at, env.at, NULL) && fs_exists(log.s);
    strv_free(&argv);
    strv_free(&env);
    return works ? dir : (struct path){""};
}

static void add_phases(struct traced_call *traced, const struct buf *timing_lines)
{
    struct trace timings = {0}, eventlog = {0};
    const bool has_timings = trace_parse(&timings, buf_str(timing_lines), timing_lines->len, NULL);
    if (trace_read(&eventlog, traced_part(traced, "eventlog").s, NULL)) {
        if (has_timings)
            trace_join_ghc_timings(&eventlog, &timings);
        ghc_add_modules(traced, &eventlog);
    } else if (has_timings) {
        ghc_add_modules(traced, &timings);
    }
    trace_free(&timings);
    trace_free(&eventlog);
}

static bool run_with_timings(struct traced_call *traced)
{
    const char *const question[] = {"eventlog", traced->proc.program, NULL};
    const struct path runtime = probe_once(traced, (char *const *)question, find_eventlog_runtime);
    if (*runtime.s) {
        add_library_dir(&traced->env, runtime.s);
        add_eventlog_flags(&traced->flags, traced_part(traced, "eventlog").s);
    }
    strv_add(&traced->flags, "-ddump-timings");
    if (output_wants_colour())
        strv_add(&traced->flags, "-fdiagnostics-color=always");

    struct ghc_timings timings = {0};
    const bool ok = output_run_ghc(traced, &timings);
    if (ok)
        add_phases(traced, &timings.lines);
    buf_free(&timings.lines);
    return ok;
}

static void add_call(struct traced_call *traced, const char *ghc, const struct strv *args)
{
    const char *source = NULL, *output = NULL;
    for (size_t i = 0; i < args->len; i++) {
        if (str_eq(args->at[i], "-o"))
            output = args->at[i + 1];
        else if (!source && str_matches(args->at[i], "[!-]*.hs [!-]*.lhs [!-]*.hs-boot [!-]*.c"))
            source = args->at[i];
    }
    const bool compiles = source || args_match(args->at, "--make -c -S");
    traced_add_call(traced, compiles ? "Compile" : "Link", ghc, source ? source : output);
}

bool record_ghc(struct traced_call *traced)
{
    struct strv args = {0};
    expand_arguments(traced->proc.argv, &args);
    const bool compiles = !args_match(args.at, NOT_COMPILING_FLAGS);
    if (!compiles) /* such as runghc with a build script */
        traced_allow_builds(traced);
    const bool detailed = compiles && !args.failed && !args_match(args.at, LEAVE_ALONE_FLAGS) &&
                          traced_open_parts(traced);
    const bool ok = detailed ? run_with_timings(traced) : traced_run(traced, 1);
    if (ok && compiles)
        add_call(traced, traced->proc.argv[0], &args);
    strv_free(&args);
    return ok;
}
