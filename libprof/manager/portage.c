#include "manager/portage.h"

#include <string.h>

#include "base/fs.h"
#include "base/proc.h"
#include "base/rows.h"
#include "manager/portage_installed.h"

enum { FAILURES_MAX_BYTES = 1 << 20 };

/* Where Portage looks for its configuration. */
static bool find_root(struct path *root, prof_error *err)
{
    struct buf answer = {0};
    if (!*path_find_program("portageq").s)
        return fail(err, "portageq is not on PATH; name Portage's prefix with --root");
    const bool ok =
        proc_output((char *[]){"portageq", "envvar", "PORTAGE_CONFIGROOT", NULL}, &answer, err);
    *root = path_real(path_of("%.*s", (int)strcspn(buf_str(&answer), "\n"), buf_str(&answer)).s);
    buf_free(&answer);
    return ok;
}

static bool list_dropins(const char *given_root, struct dropins *files, prof_error *err)
{
    struct path root = path_of("%s", given_root ? given_root : "");
    if (!given_root && !find_root(&root, err))
        return false;
    if (strpbrk(files->store, ":\"\\%$`\n"))
        return fail(err, "%s: Portage's sandbox cannot be told of a store with such a name",
                    files->store);
    const struct path etc = path_of("%s/etc", str_eq(root.s, "/") ? "" : root.s);
    const struct path list = path_of("%s/portage/profile/package.bashrc", etc.s);
    const bool one_file = fs_exists(list.s) && !fs_is_dir(list.s);
    dropins_add_template(files, path_of("%s/portage/profile/bashrc/profctl.sh", etc.s).s,
                         DROPIN_FILE, "portage/bashrc.in");
    dropins_add_text(files, one_file ? list.s : path_of("%s/profctl", list.s).s,
                     one_file ? DROPIN_LINES : DROPIN_FILE, "*/* profctl.sh\n");
    dropins_add_template(files, path_of("%s/sandbox.d/50profctl", etc.s).s, DROPIN_FILE,
                         "portage/sandbox.in");
    dropins_add_template(files, path_of("%s/tmpfiles.d/profctl.conf", etc.s).s, DROPIN_FILE,
                         "portage/tmpfiles.in");
    return true;
}

static bool replay(const struct replay *replay, prof_error *err)
{
    const struct strv *recipe = &replay->package->recipe;
    const char *atom = recipe_value(recipe, "atom"), *entry = recipe_value(recipe, "vdb");
    const char *use = recipe_value(recipe, "use"), *unset = recipe_value(recipe, "unset");
    if (!atom || (entry && !fs_is_dir(entry)))
        return fail_as(err, PROF_ERROR_NOT_FOUND, "that version is no longer installed");
    struct strv argv = {0}, options = recipe_values(recipe, "option");
    strv_add_all(&argv, "emerge", "--ignore-default-opts", "--oneshot", "--nodeps", "--usepkg=n",
                 "--getbinpkg=n", "--autounmask=n");
    strv_extend(&argv, options.at);
    strv_extend(&argv, replay->options);
    strv_add(&argv, atom);
    /* The environment beats make.conf and package.env. It cannot unset, so the hook does. */
    struct strv env = recipe_values(recipe, "env");
    if (unset)
        strv_addf(&env, "PROFCTL_UNSET=%s", unset);
    if (use) {
        strv_addf(&env, "USE=-* %s", use);
        strv_addf(&env, "PROFCTL_USE=%s", use);
    }
    /* This very version has been accepted before. */
    strv_add_all(&env, "ACCEPT_KEYWORDS=**", "ACCEPT_LICENSE=*");
    /* Before 3.0.81 this feature beats --getbinpkg=n, and the instrumented package came back. */
    strv_addf(&env, "FEATURES=%s -getbinpkg", getenv("FEATURES") ? getenv("FEATURES") : "");
    /* This mode is the configured one, and package.env may have made an exception to it. */
    for (char *const *change = replay->env; *change; change++)
        if (!str_eq(*change, "PROFCTL_MODE=adaptive"))
            strv_add(&env, *change);
    const bool ok =
        options.failed ? fail_memory(err) : manager_run("emerge", &argv, &env, NULL, err);
    strv_free(&options);
    strv_free(&argv);
    strv_free(&env);
    return ok;
}

const struct manager portage_manager = {"portage", true,         list_dropins,
                                        replay,    portage_mode, portage_adopt};

struct emerge {
    const struct store *store;
    struct path failures;
    const char *mode;
    struct buf plain;        /* the value of PLAIN_VARIABLE */
    struct strv seen;        /* the same names */
    struct strv just_failed; /* in the last run, as emerge names them */
    prof_error *err;
};

static bool take_failures(struct emerge *emerge)
{
    struct buf text = {0};
    struct strv row = {0};
    const bool ok = fs_read(emerge->failures.s, FAILURES_MAX_BYTES, &text, emerge->err);
    struct cursor in = cursor_over(text.data, text.len);
    while (ok && row_next(&in, &row)) {
        const char *name = row_field(&row, 1);
        if (strv_has(&emerge->seen, name))
            continue;
        warn_to(emerge->store->warner, "%s failed under profctl; building it plainly", name);
        strv_add(&emerge->seen, name);
        buf_printf(&emerge->plain, " %s", name);
        strv_addf(&emerge->just_failed, "%.*s-%s", (int)strcspn(name, ":"), name,
                  row_field(&row, 2));
    }
    strv_free(&row);
    buf_free(&text);
    return ok && (!(emerge->seen.failed || emerge->plain.failed || emerge->just_failed.failed) ||
                  fail_memory(emerge->err));
}

static bool run_emerge(const struct emerge *emerge, char *const *args, struct buf *out, int *status)
{
    struct strv argv = {0}, env = {0};
    strv_add(&argv, "emerge");
    strv_extend(&argv, args);
    strv_addf(&env, FAILURES_VARIABLE "=%s", emerge->failures.s);
    strv_addf(&env, "PROFCTL_STORE=%s", emerge->store->dir.s);
    if (emerge->mode)
        strv_addf(&env, "PROFCTL_MODE=%s", emerge->mode);
    if (emerge->plain.len)
        strv_addf(&env, PLAIN_VARIABLE "=%s", buf_str(&emerge->plain));
    const struct proc proc = {argv.at, .env = env.at, .out = out, .quiet = out};
    struct proc_result ended = {.status = 1};
    const bool ok =
        argv.failed || env.failed ? fail_memory(emerge->err) : proc_run(&proc, &ended, emerge->err);
    *status = ended.status;
    strv_free(&argv);
    strv_free(&env);
    return ok;
}

/* When in doubt, yes. */
static bool may_keep_going(char *const *args)
{
    struct buf defaults = {0};
    struct proc_result ended;
    const struct proc ask = {(char *[]){"portageq", "envvar", "EMERGE_DEFAULT_OPTS", NULL},
                             .out = &defaults, .quiet = true};
    bool may = !proc_run(&ask, &ended, NULL) || strstr(buf_str(&defaults), "--keep");
    for (; *args; args++)
        may |= str_starts(*args, "--keep");
    buf_free(&defaults);
    return may;
}

/* --keep-going drops failed packages, and all that need them, from the list for --resume. */
static bool can_resume(const struct emerge *emerge, char *const *args)
{
    if (may_keep_going(args))
        return false;
    struct buf plan = {0};
    int status = 1;
    run_emerge(emerge, (char *[]){"--resume", "--pretend", "--color=n", NULL}, &plan, &status);
    bool can = status == 0;
    vec_each (name, &emerge->just_failed)
        can = can && strstr(buf_str(&plan), *name);
    buf_free(&plan);
    return can;
}

static bool run_until_done(struct emerge *emerge, char *const *args, int *status)
{
    char *const resume[] = {"--resume", "--ask=n", NULL};
    for (char *const *next = args;; next = can_resume(emerge, args) ? resume : args) {
        strv_free(&emerge->just_failed);
        if (!run_emerge(emerge, next, NULL, status))
            return false;
        if (*status && !proc_interrupted() && !take_failures(emerge))
            return false;
        if (!emerge->just_failed.len)
            return true;
    }
}

bool portage_emerge(const struct store *store, const char *mode, char *const *args, int *status,
                    prof_error *err)
{
    struct emerge emerge = {store, .mode = mode, .err = err};
    struct path scratch;
    if (!fs_make_temp_dir(NULL, &scratch, err))
        return false;
    emerge.failures = path_of("%s/failures", scratch.s);
    bool ok = fs_write(emerge.failures.s, &(struct buf){0}, 0, err);
    if (ok)
        ok = run_until_done(&emerge, args, status);
    fs_remove_tree(scratch.s, NULL);
    strv_free(&emerge.seen);
    strv_free(&emerge.just_failed);
    buf_free(&emerge.plain);
    return ok;
}
