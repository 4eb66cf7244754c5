/* The steps that the package managers' scripts call; docs/package-hooks.md describes them. */
#include <stdio.h>
#include <string.h>

#include "base/fs.h"
#include "cli.h"
#include "report/escape.h"
#include "report/json.h"
#include "stage/evidence.h"
#include "stage/pack.h"
#include "stage/resume.h"
#include "system/system.h"

static void need_operands(const struct cli_command *self, const struct cli_option *options,
                          char **argv, size_t least)
{
    if (cli_parse(self, options, argv) < least)
        exit(cli_usage_error(self, "an operand is missing"));
}

static const char *mode_word(const struct stage *stage)
{
    static const char *const words[] = {"plain", "trace", "instrument", "optimize"};
    return stage->wrapped ? words[stage->session.mode] : "off";
}

static int begin(const struct cli_command *self, char **argv)
{
    const char *compiler = getenv("CC");
    struct stage_request request = {.mode = getenv("PROFCTL_MODE"),
                                    .compiler = compiler && *compiler ? compiler : "cc",
                                    .version = "",
                                    .root = "."};
    uint64_t user = UINT64_MAX;
    bool resumes = false;
    const struct cli_option options[] = {
        {"manager", 0, "NAME", "The package manager", .text = &request.manager},
        {"package", 'p', "PKG", "The package's name", .text = &request.package},
        {"version", 0, "VERSION", "Its version", .text = &request.version},
        {"root", 0, "DIR", "The source root", .text = &request.root},
        {"mode", 0, "MODE", "Instead of PROFCTL_MODE", .text = &request.mode},
        {"skip", 0, "REASON", "The recipe opts out", .text = &request.skip},
        {"bundle", 0, "FILE", "Optimise with this, and use no store", .text = &request.bundle},
        {"compiler", 0, "CC", "The default compiler", .text = &request.compiler},
        {"user", 0, "UID", "Who runs the build", .count = &user},
        {"resume", 0, NULL, "The objects of the build before are kept", .flag = &resumes},
        {0},
    };
    need_operands(self, options, argv, 1);
    if (!request.manager || !request.package)
        return cli_usage_error(self, "give --manager and --package");
    request.dir = argv[0];
    request.recipe = argv + 1;
    request.has_user = user != UINT64_MAX;
    request.user = request.has_user ? (uid_t)user : 0;
    struct stage stage;
    prof_error err;
    bool ok = stage_begin(cli_store(), &request, &stage, &err);
    if (ok && stage.wrapped)
        ok = resume_begin(cli_store(), &stage, resumes, &err);
    puts(ok ? mode_word(&stage) : "off");
    stage_clear(&stage);
    return ok ? CLI_OK : cli_fail(&err);
}

typedef bool step(struct stage *stage, char **operands, prof_error *err);

/* Runs a step on the stage in argv[0], if there is one, and with the store that it began with. */
static int run_step(step *run, char **argv)
{
    if (!stage_exists(argv[0]))
        return CLI_OK;
    struct stage stage;
    prof_error err;
    bool ok = stage_load(argv[0], &stage, &err);
    cli_common.store = stage.session.store.s;
    if (ok)
        ok = run(&stage, argv + 1, &err);
    cli_common.store = NULL;
    stage_clear(&stage);
    return ok ? CLI_OK : cli_fail(&err);
}

static const char *new_root;

static bool print_environment(struct stage *stage, char **operands, prof_error *err)
{
    (void)operands;
    if (new_root && !stage_set_root(stage, new_root, err))
        return false;
    struct strv env = {0};
    if (!stage_environment(stage, &env, err)) {
        strv_free(&env);
        return false;
    }
    struct buf script = {0};
    struct json json = {.out = stdout};
    if (cli_common.json)
        json_object(&json, NULL);
    vec_each (change, &env) {
        const struct path name = path_of("%.*s", (int)strcspn(*change, "="), *change);
        const char *value = *change + strlen(name.s) + 1;
        if (cli_common.json)
            json_str(&json, name.s, value);
        buf_printf(&script, "export %s=", name.s);
        escape_shell(&script, value);
        buf_add_str(&script, "\n");
    }
    const bool ok = !script.failed || fail_memory(err);
    if (cli_common.json)
        json_end_object(&json);
    else if (ok)
        fputs(buf_str(&script), stdout);
    strv_free(&env);
    buf_free(&script);
    return ok;
}

static int env(const struct cli_command *self, char **argv)
{
    const struct cli_option options[] = {
        {"root", 0, "DIR", "The source root, if it was not known before", .text = &new_root},
        {0},
    };
    need_operands(self, options, argv, 1);
    if (cli_common.json && !stage_exists(argv[0]))
        puts("{}");
    return run_step(print_environment, argv);
}

/* The status of `installed` that, unlike any other failure, is to stop the build. */
enum { HOOK_BELOW_REQUIRED_MATCH = 4 };

static const char *pack_path;
static bool below_required_match;

static bool take_images(struct stage *stage, char **images, prof_error *err)
{
    const bool is_first = stage->files == FILES_UNSEEN; /* a build may make several packages */
    bool instrumented = false, ok = true;
    for (; ok && *images; images++)
        ok = stage_installed(cli_store(), stage, *images, &instrumented, err);
    if (instrumented)
        puts("instrumented");
    else if (ok && *evidence_mark(stage).s)
        puts(evidence_mark(stage).s);
    if (ok && is_first)
        cli_say("%s", evidence_line(stage).s);
    below_required_match = ok && !evidence_check(cli_store(), stage, err);
    if (below_required_match)
        return false;
    return ok && (!pack_path || !stage->wrapped || pack_write(stage, pack_path, err));
}

static int installed(const struct cli_command *self, char **argv)
{
    const struct cli_option options[] = {
        {"pack", 0, "FILE", "Write the records for a binary package", .text = &pack_path},
        {0},
    };
    need_operands(self, options, argv, 2);
    const int status = run_step(take_images, argv);
    return below_required_match ? HOOK_BELOW_REQUIRED_MATCH : status;
}

static bool commit_stage(struct stage *stage, char **entries, prof_error *err)
{
    strv_extend(&stage->package.recipe, entries);
    system_identify_artifacts(&stage->package);
    return stage_commit(cli_store(), stage, err);
}

static int commit(const struct cli_command *self, char **argv)
{
    const struct cli_option options[] = {
        {"pack", 0, "FILE", "Take the records from a binary package", .text = &pack_path},
        {0},
    };
    need_operands(self, options, argv, 1);
    if (!pack_path)
        return run_step(commit_stage, argv);
    struct stage stage;
    prof_error err;
    bool ok = pack_read(cli_store(), pack_path, argv[0], &stage, &err);
    if (ok)
        ok = stage_commit(cli_store(), &stage, &err);
    stage_clear(&stage);
    return ok ? CLI_OK : cli_fail(&err);
}

static bool fail_stage(struct stage *stage, char **operands, prof_error *err)
{
    (void)operands;
    if (!stage_failed(cli_store(), stage, err))
        return false;
    return resume_keep_failed(cli_store(), stage, err);
}

static int failed(const struct cli_command *self, char **argv)
{
    need_operands(self, NULL, argv, 1);
    return run_step(fail_stage, argv);
}

static int removed(const struct cli_command *self, char **argv)
{
    prof_error err;
    need_operands(self, NULL, argv, 1);
    return stage_removed(cli_store(), argv[0], argv + 1, &err) ? CLI_OK : cli_fail(&err);
}

#define STEP(word, usage_text, summary_text)                                                       \
    const struct cli_command cmd_hook_##word = {.name = "hook " #word,                             \
                                                .usage = (usage_text),                             \
                                                .summary = (summary_text),                         \
                                                .for_scripts = true,                               \
                                                .run = (word)}

STEP(begin, "DIR --manager NAME -p PKG [OPTION...] [KEY=VALUE...]", "Decide what a build gets");
STEP(env, "DIR [--root DIR]", "Print the changes to the build's environment");
STEP(installed, "DIR IMAGE...", "Take note of the files that are to be packaged");
STEP(commit, "DIR [KEY=VALUE...]", "Record a build that has succeeded");
STEP(failed, "DIR", "Clean up after a build that has failed");
STEP(removed, "PKG [KEY=VALUE...]", "Forget a package that has been uninstalled");
