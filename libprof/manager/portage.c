#include "manager/portage.h"

#include <string.h>

#include "base/fs.h"
#include "base/proc.h"
#include "base/rows.h"

enum { FAILURES_MAX_BYTES = 1 << 20 };

/* Where Portage looks for its configuration. */
static bool find_root(struct path *root, prof_error *err)
{
    struct buf answer = {0};
    const bool ok =
        (*path_find_program("portageq").s ||
         fail(err, "portageq is not on PATH; name Portage's prefix with --root")) &&
        proc_output((char *[]){"portageq", "envvar", "PORTAGE_CONFIGROOT", NULL}, &answer, err);
    *root = path_real(path_of("%.*s", (int)strcspn(buf_str(&answer), "\n"), buf_str(&answer)).s);
    buf_free(&answer);
    return ok;
}

static bool list_dropins(const struct store *store, const char *given_root, struct dropins *files,
                         prof_error *err)
{
    struct path root = path_of("%s", given_root ? given_root : "");
    if (!given_root && !find_root(&root, err))
        return false;
    if (strpbrk(store->dir.s, ":\"\\%$`\n"))
        return fail(err, "%s: Portage's sandbox cannot be told of a store with such a name",
                    store->dir.s);
    const struct path etc = path_of("%s/etc", str_eq(root.s, "/") ? "" : root.s);
    const struct path list = path_of("%s/portage/profile/package.bashrc", etc.s);
    const bool one_file = fs_exists(list.s) && !fs_is_dir(list.s);
    return dropins_add_template(files, path_of("%s/portage/profile/bashrc/profctl.sh", etc.s).s,
                                DROPIN_FILE, "portage/bashrc.in", store, err) &&
           dropins_add_text(files, one_file ? list.s : path_of("%s/profctl", list.s).s,
                            one_file ? DROPIN_LINES : DROPIN_FILE, "*/* profctl.sh\n", err) &&
           dropins_add_template(files, path_of("%s/sandbox.d/50profctl", etc.s).s, DROPIN_FILE,
                                "portage/sandbox.in", store, err) &&
           dropins_add_template(files, path_of("%s/tmpfiles.d/profctl.conf", etc.s).s, DROPIN_FILE,
                                "portage/tmpfiles.in", store, err);
}

static bool run(const struct proc *proc, const struct strv *argv, const struct strv *env,
                int *status, prof_error *err)
{
    struct proc_result ended;
    struct proc whole = *proc;
    whole.argv = argv->at;
    whole.env = env->at;
    if (argv->failed || env->failed)
        return fail_memory(err);
    if (!proc_run(&whole, &ended, err))
        return false;
    *status = ended.status;
    return true;
}

/* The environment beats make.conf and package.env. It cannot unset a variable, so the hook does. */
static void follow_recipe(const struct strv *recipe, struct strv *argv, struct strv *env)
{
    static const char *const told[][2] = {{"unset", "PROFCTL_UNSET"}, {"use", "PROFCTL_USE"}};
    vec_each (entry, recipe) {
        if (recipe_entry_value(*entry, "env"))
            strv_add(env, recipe_entry_value(*entry, "env"));
        if (recipe_entry_value(*entry, "option"))
            strv_add(argv, recipe_entry_value(*entry, "option"));
        if (recipe_entry_value(*entry, "use"))
            strv_addf(env, "USE=-* %s", recipe_entry_value(*entry, "use"));
        for (size_t i = 0; i < COUNT_OF(told); i++)
            if (recipe_entry_value(*entry, told[i][0]))
                strv_addf(env, "%s=%s", told[i][1], recipe_entry_value(*entry, told[i][0]));
    }
    /* This very version has been accepted before. */
    strv_add_all(env, "ACCEPT_KEYWORDS=**", "ACCEPT_LICENSE=*");
}

static bool replay(const struct replay *replay, prof_error *err)
{
    const struct strv *recipe = &replay->package->recipe;
    const char *atom = recipe_value(recipe, "atom"), *entry = recipe_value(recipe, "vdb");
    if (!atom || (entry && !fs_is_dir(entry)))
        return fail_as(err, PROF_ERROR_NOT_FOUND, "that version is no longer installed");
    struct strv argv = {0}, env = {0};
    int status;
    strv_add_all(&argv, "emerge", "--ignore-default-opts", "--oneshot", "--nodeps", "--usepkg=n",
                 "--getbinpkg=n", "--autounmask=n");
    follow_recipe(recipe, &argv, &env);
    strv_extend(&argv, replay->options);
    strv_add(&argv, atom);
    strv_extend(&env, replay->env);
    const bool ok = run(&(struct proc){.out_to_stderr = true}, &argv, &env, &status, err) &&
                    (status == 0 || fail(err, "emerge exited with status %d", status));
    strv_free(&argv);
    strv_free(&env);
    return ok;
}

const struct manager portage_manager = {"portage", true, list_dropins, replay};

struct emerge {
    const struct store *store;
    struct path failures;
    struct strv env;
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
    strv_extend(&env, emerge->env.at);
    if (emerge->plain.len)
        strv_addf(&env, PLAIN_VARIABLE "=%s", buf_str(&emerge->plain));
    const bool ok = run(&(struct proc){.out = out, .quiet = out}, &argv, &env, status, emerge->err);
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
    struct emerge emerge = {store, .err = err};
    struct path scratch;
    if (!fs_make_temp_dir(NULL, &scratch, err))
        return false;
    emerge.failures = path_of("%s/failures", scratch.s);
    strv_addf(&emerge.env, FAILURES_VARIABLE "=%s", emerge.failures.s);
    strv_addf(&emerge.env, "PROFCTL_STORE=%s", store->dir.s);
    if (mode)
        strv_addf(&emerge.env, "PROFCTL_MODE=%s", mode);
    const bool ok = (!emerge.env.failed || fail_memory(err)) &&
                    fs_write(emerge.failures.s, &(struct buf){0}, 0, err) &&
                    run_until_done(&emerge, args, status);
    fs_remove_tree(scratch.s, NULL);
    strv_free(&emerge.env);
    strv_free(&emerge.seen);
    strv_free(&emerge.just_failed);
    buf_free(&emerge.plain);
    return ok;
}
