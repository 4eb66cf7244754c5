#include "view/twins.h"

#include "report/escape.h"
#include "training/training.h"

enum { REASONS_SHOWN = 12 };

static void print_reason(FILE *out, const char *label, const char *path, const char *reason,
                         size_t *count)
{
    if (++*count > REASONS_SHOWN)
        return;
    fprintf(out, "  %s: ", label);
    escape_terminal(out, path_of("%s: %s", path, reason).s);
    fputc('\n', out);
}

static void print_training(FILE *out, const struct store *store, const struct package *package)
{
    if (training_is_stopped(store, package)) {
        fputs("  training is stopped, until 'profctl training resume'\n", out);
        return;
    }
    fprintf(out, "  runs %s, and twins take one run in %u\n",
            package->optimized_too ? "optimised" : "plainly", package->one_in);
    if (training_has_windows(store, package))
        fputs("  its libraries and services count only during 'profctl training window'\n", out);
}

void report_twins(FILE *out, const struct store *store, const struct package *package)
{
    size_t count = 0;
    if (package->one_in > 1) {
        print_training(out, store, package);
        vec_each (binary, &package->binaries) {
            const char *obstacle = training_obstacle(store, package, binary);
            if (obstacle)
                print_reason(out, "not training", binary->path, obstacle, &count);
        }
    }
    vec_each (binary, &package->twinless)
        print_reason(out, "no twin", binary->path, binary->reason, &count);
    if (count > REASONS_SHOWN)
        fprintf(out, "  and %zu more, which --json lists\n", count - REASONS_SHOWN);
}

void report_twins_json(struct json *json, const struct store *store, const struct package *package)
{
    const bool has_twins = package->one_in > 1;
    json_u64(json, "one_in", has_twins ? package->one_in : 1);
    json_str(json, "training",
             !has_twins                            ? NULL
             : training_is_stopped(store, package) ? "stopped"
                                                   : "on");
    json_array(json, "without_twin");
    vec_each (binary, &package->twinless) {
        json_object(json, NULL);
        json_str(json, "path", binary->path);
        json_str(json, "reason", binary->reason);
        json_end_object(json);
    }
    json_end_array(json);
}

void report_obstacle_json(struct json *json, const struct store *store,
                          const struct package *package, const char *path)
{
    const char *obstacle = NULL;
    for (size_t i = 0; package->one_in > 1 && i < package->binaries.len; i++)
        if (str_eq(package->binaries.at[i].path, path))
            obstacle = training_obstacle(store, package, &package->binaries.at[i]);
    json_str(json, "obstacle", obstacle);
}
