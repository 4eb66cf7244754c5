#include "training/training.h"

#include "cli.h"
#include "training/round.h"

typedef VEC(struct package) package_list;

static void clear_all(package_list *packages)
{
    vec_each (package, packages)
        package_clear(package);
    vec_free(packages);
}

/* The named packages, or else all. With `need_twins`, a named one without twins is an error. */
static bool load_all(char **named, bool need_twins, package_list *packages, prof_error *err)
{
    const struct store *store = cli_store();
    struct strv names = {0};
    strv_extend(&names, named);
    bool ok = store_become_owner(store, err);
    if (ok && !*named)
        ok = store_packages(store, &names, err);
    for (size_t i = 0; ok && i < names.len; i++) {
        struct package *package = vec_push(packages);
        ok = package ? package_load(store, names.at[i], package, err) : fail_memory(err);
        if (ok && *named && !package->exists)
            ok = fail(err, "%s has no package '%s'", store->dir.s, package->name);
        if (ok && *named && need_twins && package->one_in < 2)
            ok = fail(err, "'%s' was not instrumented with one_in, so it has no twins",
                      package->name);
    }
    strv_free(&names);
    return ok;
}

/* `outcome` is said of each package; NULL for a step that concerns those without twins too. */
static int for_each(const struct cli_command *self, char **argv,
                    bool (*step)(struct store *, const struct package *, prof_error *),
                    const char *outcome)
{
    package_list packages = {0};
    prof_error err;
    cli_parse(self, (const struct cli_option[]){{0}}, argv);
    const bool loaded = load_all(argv, outcome, &packages, &err);
    int status = loaded ? CLI_OK : cli_fail(&err);
    vec_each (package, &packages) {
        if (!loaded || (outcome && package->one_in < 2))
            continue;
        if (!step(cli_store(), package, &err))
            status = cli_fail(&err);
        else if (outcome)
            cli_say("%s: %s", package->name, outcome);
    }
    clear_all(&packages);
    return status;
}

static int run_stop(const struct cli_command *self, char **argv)
{
    return for_each(self, argv, training_stop, "training is stopped");
}

static int run_resume(const struct cli_command *self, char **argv)
{
    return for_each(self, argv, training_resume, "training goes on");
}

static int run_close(const struct cli_command *self, char **argv)
{
    return for_each(self, argv, training_close_window, NULL);
}

static void say_opened(const struct package *package, double seconds)
{
    cli_say("%s: its window is open for %g seconds", package->name, seconds);
}

static int run_window(const struct cli_command *self, char **argv)
{
    struct window_round round = {.opened = say_opened};
    const struct cli_option options[] = {
        {"seconds", 0, "S", "Keep them open this long, not for 1/one_in of an hour",
         .number = &round.seconds},
        {0},
    };
    const size_t named = cli_parse(self, options, argv);
    if (!(round.seconds >= 0))
        return cli_usage_error(self, "--seconds must not be negative");
    package_list packages = {0};
    prof_error err;
    bool ok = load_all(argv, true, &packages, &err);
    for (size_t i = 0; ok && i < named; i++)
        if (!training_has_windows(cli_store(), &packages.at[i]))
            ok = fail(&err, "'%s' has nothing to train in a window; 'profctl status' says why",
                      packages.at[i].name);
    round.packages = packages.at;
    round.count = packages.len;
    const int status = !ok                                   ? cli_fail(&err)
                       : training_round(cli_store(), &round) ? CLI_FAILED
                                                             : CLI_OK;
    clear_all(&packages);
    return status;
}

const struct cli_command cmd_training_stop = {
    .name = "training stop",
    .usage = "[PKG...]",
    .summary = "Let no more runs take a twin, without a rebuild",
    .run = run_stop,
};

const struct cli_command cmd_training_resume = {
    .name = "training resume",
    .usage = "[PKG...]",
    .summary = "Let runs take their twins again",
    .run = run_resume,
};

const struct cli_command cmd_training_window = {
    .name = "training window",
    .usage = "[PKG...] [--seconds S]",
    .summary = "Train libraries and services for a while",
    .run = run_window,
};

const struct cli_command cmd_training_close = {
    .name = "training close",
    .usage = "[PKG...]",
    .summary = "Close windows that were left open",
    .run = run_close,
};
