#include "view/status.h"

#include <inttypes.h>
#include <math.h>

#include "report/demangle.h"
#include "report/escape.h"
#include "view/effort.h"
#include "view/installed.h"
#include "view/twins.h"

enum { LOST_SHOWN = 5, BINARIES_SHOWN = 12 };

static void print_match(FILE *out, const struct package *package, const char *indent)
{
    /* Rounded down, so that 100% means all of it. */
    fprintf(out, "%.1f%% of the profile applied\n", floor(package->matched * 1000 + 1e-6) / 10);
    struct buf scratch = {0};
    for (size_t i = 0; i < package->lost.len && i < LOST_SHOWN; i++) {
        fprintf(out, "%slost: ", indent);
        escape_terminal(out, demangle(package->lost.at[i].name, &scratch));
        fputs(" in ", out);
        escape_terminal(out, package->lost.at[i].source);
        fprintf(out, " (%" PRIu64 " counts)\n", package->lost.at[i].count);
    }
    buf_free(&scratch);
}

void report_match(FILE *out, const struct store *store, const struct package *package)
{
    if (isnan(package->matched))
        return;
    escape_terminal(out, package->name);
    fputs(": ", out);
    print_match(out, package, "  ");
    report_result(out, &package->result);
    if (package->matched < config_settings(store->config, package->name).min_match)
        fputs("  The profile is stale: instrument and train the package again.\n", out);
}

void report_match_json(struct json *json, const struct package *package)
{
    json_double(json, "matched", package->matched);
    report_result_json(json, package->phase == PHASE_OPTIMIZED ? &package->result
                                                               : &(struct build_result){0});
    json_array(json, "lost");
    vec_each (lost, &package->lost) {
        json_object(json, NULL);
        json_str(json, "source", lost->source);
        json_str(json, "name", lost->name);
        json_u64(json, "total_count", lost->count);
        json_end_object(json);
    }
    json_end_array(json);
}

void report_evidence_json(struct json *json, const struct evidence *evidence)
{
    json_str(json, "evidence", evidence_name(evidence->level));
    json_double(json, "days", evidence->days ? (double)evidence->days : NAN);
    json_double(json, "code_share", evidence->reach);
    json_double(json, "cover", evidence->cover);
}

static const char *next_step(const struct package *package, const struct package_status *status)
{
    const bool managed = *package->manager;
    const char *to_install = installed_next_step(package, status);
    if (to_install)
        return to_install;
    if (status->is_planned)
        return "nothing; 'profctl plan' says when it is rebuilt";
    switch (status->state) {
    case STATE_PLAIN:
        return managed ? "build it with PROFCTL_MODE=auto, or in adaptive mode see 'profctl plan'"
                       : "run 'profctl instrument -- BUILD'";
    case STATE_INSTRUMENTED:
        if (!package->exists)
            return "it was built elsewhere: 'profctl export' its runs for the machine that built "
                   "it";
        return managed ? "use its programs, or run 'profctl evaluate --force' on it"
                       : "use its programs";
    case STATE_READY:
        return managed ? "run 'profctl evaluate'" : "run 'profctl optimize -- BUILD'";
    case STATE_OPTIMIZED:
        return "nothing; later versions reuse the profile";
    case STATE_STALE:
        if (*status->rebuilt.s)
            return "run 'profctl optimize -- BUILD'";
        return managed ? "its next build in auto mode instruments it again"
                       : "instrument and train it again";
    case STATE_SKIPPED:
        if (package->twinless.len)
            return "to train it with full counters, instrument it with one_in = 1";
        if (package->barred && status->has_data)
            return "its next version is tried again; to try now, run 'profctl evaluate --force' on "
                   "it";
        if (package->barred)
            return "its next version is tried again; to try now, build it with "
                   "PROFCTL_MODE=instrument";
        if (managed)
            return "nothing; its next build is judged anew";
        break;
    }
    return "fix the reason, then run 'profctl reset' on it";
}

/* Of a long list, an installed package shows what it waits for, and a build tree what has run. */
static void print_binaries(FILE *out, const struct package *package,
                           const struct package_status *status)
{
    size_t shown = 0;
    for (unsigned pass = 0; pass < 2; pass++) {
        vec_each (binary, &status->binaries) {
            const bool first = *package->manager ? !binary->runs : binary->runs > 0;
            if (first == (pass == 0) && shown++ < BINARIES_SHOWN) {
                fprintf(out, "  %8" PRIu64 " run%s  ", binary->runs, binary->runs == 1 ? " " : "s");
                escape_terminal(out, binary->path);
                if (binary->runs && binary->runs == binary->build_runs)
                    fputs(" (only in its build)", out);
                fputc('\n', out);
            }
        }
    }
    if (shown > BINARIES_SHOWN)
        fprintf(out, "  and %zu more binaries, which --json lists\n", shown - BINARIES_SHOWN);
}

static struct path reason_of(const struct package *package, const struct package_status *status)
{
    return *status->rebuilt.s ? path_of("%s was rebuilt without profctl", status->rebuilt.s)
                              : path_of("%s", package->reason);
}

void report_status(FILE *out, const struct store *store, const struct package *package,
                   const struct package_status *status, const struct evidence *evidence)
{
    escape_terminal(out, path_of("%s%s%s: %s", package->name, *package->version ? " " : "",
                                 package->version, state_name(status->state))
                             .s);
    const struct path reason = reason_of(package, status);
    if (*reason.s)
        escape_terminal(out, path_of(" (%s)", reason.s).s);
    fputc('\n', out);
    print_binaries(out, package, status);
    if (evidence->level != EVIDENCE_NONE)
        fprintf(out, "  evidence: %s\n", evidence_describe(evidence).s);
    report_twins(out, store, package);
    if ((package->phase == PHASE_OPTIMIZED || package->optimized_too) && !isnan(package->matched) &&
        !*status->rebuilt.s) {
        fputs("  ", out);
        print_match(out, package, "    ");
        report_result(out, &package->result);
    }
    if (status->overdue && package->one_in < 2)
        fprintf(out,
                "  warning: instrumented for %" PRIu64
                " days, and slower for it (max_instrumented_days is %" PRIu64 ")\n",
                status->days, config_settings(store->config, package->name).max_instrumented_days);
    report_installed(out, package, &status->installed);
    fprintf(out, "  next: %s\n", next_step(package, status));
}

void report_status_json(struct json *json, const struct store *store, const struct package *package,
                        const struct package_status *status, const struct evidence *evidence)
{
    json_object(json, NULL);
    json_str(json, "name", package->name);
    json_str(json, "state", state_name(status->state));
    const struct path reason = reason_of(package, status);
    json_str(json, "reason", *reason.s ? reason.s : NULL);
    json_str(json, "manager", *package->manager ? package->manager : NULL);
    json_str(json, "version", *package->version ? package->version : NULL);
    json_u64(json, "runs", status->runs);
    report_evidence_json(json, evidence);
    json_bool(json, "overdue", status->overdue);
    report_match_json(json, *status->rebuilt.s ? &(struct package){.matched = NAN} : package);
    json_array(json, "binaries");
    vec_each (binary, &status->binaries) {
        json_object(json, NULL);
        json_str(json, "path", binary->path);
        json_u64(json, "runs", binary->runs);
        report_obstacle_json(json, store, package, binary->path);
        json_end_object(json);
    }
    json_end_array(json);
    report_twins_json(json, store, package);
    report_installed_json(json, package, &status->installed);
    json_str(json, "next", next_step(package, status));
    json_end_object(json);
}
