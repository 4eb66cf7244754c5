#include "tree/build.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/date.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/proc.h"
#include "evidence/evidence.h"
#include "package/code_check.h"
#include "package/collect.h"
#include "package/commit.h"
#include "package/lifecycle.h"
#include "package/status.h"
#include "record/used.h"
#include "training/training.h"
#include "tree/generators.h"
#include "tree/name.h"
#include "tree/outputs.h"
#include "tree/renewal.h"
#include "tree/retreat.h"
#include "tree/review.h"
#include "twin/objects.h"
#include "wrapper/intercept.h"

enum { STATUS_NOT_FOUND = 127, STATUS_SIGNAL = 128 };
#define UNFINISHED "its last build did not finish"

struct tree {
    struct store *store;
    const struct tree_request *request;
    struct tree_result *result;
    struct package *package; /* the result's */
    struct package before;   /* the record as this command found it */
    struct session session;
    uint64_t snapshot;
    size_t earlier_calls; /* in the log that this command continues */
    bool had_compiles;    /* likewise */
    prof_error *err;
};

struct path tree_package_name(const struct store *store, const struct tree_request *request)
{
    return request->package ? path_of("%s", request->package) : tree_name(store, request->root);
}

/* The folder lua-5.4.6, having no profile, is optimised with that of lua-5.4.4. */
static struct path package_name(const struct store *store, const struct tree_request *request)
{
    const struct path name = tree_package_name(store, request);
    if (request->package || request->profile || request->mode != MODE_OPTIMIZE)
        return name;
    const struct path other = tree_name_of_other_version(store, name.s);
    if (!*other.s)
        return name;
    warn_to(store->warner, "there is no package '%s', so this is taken for '%s'", name.s, other.s);
    return other;
}

static bool require_profile(struct tree *tree, const struct profile *profile)
{
    const struct package *package = tree->package;
    struct package_status status;
    if (!package->exists)
        return fail_as(
            tree->err, PROF_ERROR_NO_PROFILE,
            "there is no profile of '%s': run 'profctl instrument -- BUILD' first, or name "
            "the package with -p",
            package->name);
    if (tree->request->force)
        return true;
    if (!profile_total(profile))
        return fail_as(tree->err, PROF_ERROR_NO_PROFILE,
                       "there is no profile of '%s' yet: run its instrumented programs first",
                       package->name);
    return status_scan(tree->store, package, &status, tree->err) &&
           (status.state != STATE_INSTRUMENTED ||
            fail_as(
                tree->err, PROF_ERROR_NO_PROFILE,
                "'%s' has not run enough since it was instrumented: run it, or add --force to use "
                "the profile as it is",
                package->name));
}

static bool take_snapshot(struct tree *tree)
{
    if (tree->request->profile)
        return snapshot_write(&tree->session, tree->request->profile, &tree->snapshot, tree->err);
    struct profile profile = {0};
    bool ok = collect_profile(tree->store, tree->package, &profile, tree->err);
    if (ok)
        ok = require_profile(tree, &profile);
    if (ok)
        ok = snapshot_add_units(tree->package, &profile, tree->err);
    if (ok)
        ok = snapshot_write(&tree->session, &profile, &tree->snapshot, tree->err);
    profile_clear(&profile);
    return ok;
}

/* With twins, a package that has been optimised need not give that up while it trains. */
static bool keep_optimized(struct tree *tree)
{
    struct profile profile = {0};
    bool ok = isnan(tree->package->matched) ||
              collect_profile(tree->store, tree->package, &profile, tree->err);
    tree->session.optimized_too = ok && profile_total(&profile);
    if (tree->session.optimized_too)
        ok = snapshot_write(&tree->session, &profile, &tree->snapshot, tree->err);
    profile_clear(&profile);
    return ok;
}

/*
 * The upper half stands for what the command makes, and the lower for the variables that say how.
 * A shell's script is no assignment.
 */
static uint64_t command_hash(char *const *command)
{
    static const char *const variables[] = {"CC",       "CXX",      "CFLAGS",
                                            "CXXFLAGS", "CPPFLAGS", "LDFLAGS"};
    uint64_t what = 0, how = 0;
    for (char *const *word = command; *word; word++) {
        const char *previous = word > command ? word[-1] : "";
        if (str_matches(*word, "-j -j[0-9]* --jobs=*") ||
            (str_eq(previous, "-j") && str_matches(*word, "[0-9]*")))
            continue;
        if (!strchr(*word, '=') || str_matches(previous, "-c -[a-z]c -[a-z][a-z]c"))
            what = hash_and_str(what, *word);
        else
            how = hash_and_str(how, *word);
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        how = hash_and_str(how, value ? value : "");
    }
    return what << 32 | (uint32_t)how;
}

static bool makes_the_same(const struct tree *tree)
{
    return tree->before.command >> 32 == command_hash(tree->request->command) >> 32;
}

/* A further step, such as `make check` after `make`, or the same again, keeps what is there. */
static bool continues(const struct tree *tree, const struct build_log *log)
{
    const struct package *package = tree->package;
    const enum build_mode mode = tree->session.mode;
    const struct package_build *last = package_last_build(package);
    if (!last || last->phase != phase_of_mode(mode) || !str_eq(last->root, tree->session.root.s) ||
        tree->request->clean || mode == MODE_PLAIN || !tree->had_compiles)
        return false;
    if (tree->request->trains)
        return true;
    if (package->one_in != tree->session.one_in ||
        package->optimized_too != tree->session.optimized_too)
        return false;
    if (mode == MODE_OPTIMIZE &&
        (package->snapshot != tree->snapshot ||
         (makes_the_same(tree) && package->command != command_hash(tree->request->command))))
        return false;
    struct strv outputs = {0};
    outputs_list(log, &outputs);
    const bool is_there = outputs.len || !last->finished;
    strv_free(&outputs);
    return is_there;
}

/* Chooses the log, and lists the build first, so that even a killed one's outputs are known. */
static bool enter_build(struct tree *tree)
{
    struct package *package = tree->package;
    const struct package_build *last = package_last_build(package);
    struct build_log log = {0};
    if (last)
        log_read(package_log_path(package, last->number).s, &log, NULL);
    vec_each (call, &log.calls)
        tree->had_compiles |= call->sources.len > 0;
    const bool continued = tree->result->continued = continues(tree, &log);
    tree->had_compiles = continued;
    tree->earlier_calls = continued ? log.calls.len : 0;
    log_clear(&log);
    if (!continued && !package_add_build(package, phase_of_mode(tree->session.mode),
                                         tree->session.root.s, tree->err))
        return false;
    tree->session.log = package_log_path(package, package_last_build(package)->number);
    if (!continued) {
        unlink(tree->session.log.s); /* of a command that made nothing, and was struck off */
        unlink(used_path(tree->session.log.s).s);
        package->command = command_hash(tree->request->command);
    }
    package->snapshot = tree->snapshot;
    package->one_in = tree->session.one_in;
    package->optimized_too = tree->session.optimized_too;
    /* What status says, should we be killed. */
    if (!continued || tree->session.mode != MODE_INSTRUMENT) {
        package->phase = PHASE_PLAIN;
        package->matched = NAN;
        if (!package_set_text(&package->reason, UNFINISHED, tree->err))
            return false;
    }
    return package_save(package, tree->err);
}

/* An effort at which the training has failed is used again only if it is asked for by name. */
static enum effort choose_effort(const struct tree *tree)
{
    const enum effort wanted = tree->session.effort, limit = tree->package->result.limit;
    if (tree->request->effort != EFFORT_NONE)
        return tree->request->effort;
    return limit != EFFORT_NONE && limit < wanted && !getenv(EFFORT_VARIABLE) ? limit : wanted;
}

static bool prepare(struct tree *tree)
{
    struct session *session = &tree->session;
    if (!store_lock(tree->store, tree->err))
        return false;
    bool ok = package_load(tree->store, session->package.s, &tree->before, tree->err);
    if (ok)
        ok = package_load(tree->store, session->package.s, tree->package, tree->err);
    if (ok) {
        session->effort = choose_effort(tree);
        session->records_dir = path_of("%s", tree->package->dir);
        session->log = path_of("%s/log", session->dir.s);
    }
    if (ok && session->mode == MODE_OPTIMIZE)
        ok = take_snapshot(tree);
    if (ok && tree->request->warns_if_thin && !tree->request->profile)
        evidence_warn_if_thin(tree->store, tree->package);
    if (ok && session_makes_twins(session))
        ok = keep_optimized(tree);
    /* A library must be itself again before it can be known for ours. */
    if (ok)
        ok = training_close_window(tree->store, tree->package, tree->err);
    if (ok && session->mode != MODE_TRACE)
        ok = enter_build(tree);
    store_unlock(tree->store);
    return ok;
}

static bool run_clean(struct tree *tree)
{
    const char *clean = tree->request->clean;
    struct proc_result ended;
    const struct proc proc = {.argv = (char *[]){"sh", "-c", (char *)clean, NULL},
                              .out_to_stderr = true};
    if (!clean)
        return true;
    if (!proc_run(&proc, &ended, tree->err))
        return false;
    /* Many a `make clean` fails in a tree that is clean already. */
    if (ended.status != 0)
        warn_to(tree->store->warner, "'%s' exited with status %d", clean, ended.status);
    return true;
}

static bool run_command(struct tree *tree)
{
    struct strv env = {0}, argv = {0};
    if (proc_interrupted()) {
        tree->result->status = STATUS_SIGNAL + proc_interrupted();
        return true;
    }
    bool ok = intercept_environment(&tree->session, &env, tree->err);
    if (ok)
        ok = intercept_command(&tree->session, tree->request->command, &argv, tree->err);
    if (ok) {
        const struct path link = intercept_program(&env, argv.at[0]);
        const struct proc proc = {argv.at, link.s, env.at,
                                  .out_to_stderr = tree->request->out_to_stderr};
        struct proc_result ended;
        prof_error cause;
        if (!proc_run(&proc, &ended, &cause))
            warn_to(tree->store->warner, "cannot run %s", cause.message);
        tree->result->status = ended.status;
    }
    strv_free(&env);
    strv_free(&argv);
    return ok;
}

static bool run_renewing(struct tree *tree)
{
    if (tree->session.mode == MODE_TRACE)
        return run_command(tree);
    struct tree_result *result = tree->result;
    const struct renewal_request request = {
        &tree->session, tree->package, tree->store->warner, makes_the_same(tree),
        result->continued && package_last_build(tree->package)->finished};
    struct renewal *renewal = renewal_begin(&request, tree->err);
    if (!renewal)
        return false;
    bool ok = run_command(tree);
    while (ok && renewal_mend(renewal, result->status)) {
        warn_to(tree->store->warner, "running '%s' again", tree->request->command[0]);
        ok = run_command(tree);
    }
    const bool ended =
        renewal_end(renewal, ok ? result->status : 1, &result->passed_over, ok ? tree->err : NULL);
    return ok && ended;
}

static bool commit_instrumented(struct tree *tree, const struct build_log *log)
{
    struct package *package = tree->package;
    if (!tree->had_compiles) {
        package->instrumented_at = clock_date();
        package->imported = false;
    }
    package->matched = tree->before.matched;
    if (package->optimized_too && tree->result->status == 0 &&
        !package_measure_share(package, &tree->session, log, tree->err))
        return false;
    if (!review_binaries(tree->store, log, package, tree->err))
        return false;
    if (!generators_note(tree->store, log,
                         tree->request->trains ? log->calls.len : tree->earlier_calls,
                         &tree->before, package, tree->err))
        return false;
    const bool is_whole = tree->result->status == 0 || package_last_build(package)->finished;
    const struct ended_build ended = {PHASE_INSTRUMENTED, is_whole ? "" : UNFINISHED,
                                      tree->result->status ? NULL : log};
    return package_commit(tree->store, package, &ended, tree->err);
}

/* The command has made nothing and the tree is as it was, so the record is too. */
static bool strike_off(struct tree *tree, const struct build_log *log)
{
    struct package *package = tree->package;
    if (!log->calls.len && package->builds.len > 1)
        free(package->builds.at[--package->builds.len].root);
    package->phase = tree->before.phase;
    package->matched = tree->before.matched;
    package->snapshot = tree->before.snapshot;
    package->command = tree->before.command;
    package->one_in = tree->before.one_in;
    package->optimized_too = tree->before.optimized_too;
    if (!package_set_text(&package->reason, tree->before.reason, tree->err))
        return false;
    return package_save(package, tree->err);
}

static bool commit(struct tree *tree, const struct build_log *log)
{
    const enum build_mode mode = tree->session.mode;
    const struct tree_result *result = tree->result;
    struct package *package = tree->package;
    if (!result->compiles && !result->links && !result->continued)
        return strike_off(tree, log);
    if (mode == MODE_INSTRUMENT)
        return commit_instrumented(tree, log);
    /* A later step that fails, such as a test, leaves the build what it was. */
    const bool is_whole = result->status == 0 || (tree->before.phase == PHASE_OPTIMIZED &&
                                                  result->continued && !makes_the_same(tree));
    if (!is_whole)
        return result->compiles || result->links || strike_off(tree, log);
    struct ended_build ended = {phase_of_mode(mode), "", log};
    if (result->instrumented.len)
        ended = (struct ended_build){PHASE_PLAIN, "its last build kept instrumented code", log};
    if (ended.phase == PHASE_OPTIMIZED &&
        !package_measure_share(package, &tree->session, log, tree->err))
        return false;
    return package_commit(tree->store, package, &ended, tree->err);
}

static bool record_made_files(struct tree *tree, struct build_log *log)
{
    const struct session *session = &tree->session;
    const size_t known = log->made.len;
    if (!outputs_find_made(log, tree->earlier_calls, session->root.s, session->store.s))
        return fail_memory(tree->err);
    if (log->made.len == known)
        return true;
    const written_files found = {log->made.at + known, log->made.len - known, 0};
    return log_append_made(session->log.s, &found, tree->err);
}

static bool review_and_commit(struct tree *tree, struct build_log *log)
{
    const struct session *session = &tree->session;
    const struct tree_result *result = tree->result;
    /* An import may have changed the record meanwhile. */
    package_clear(tree->package);
    if (!package_load(tree->store, session->package.s, tree->package, tree->err) ||
        !review_build(session, log, tree->earlier_calls, tree->result, tree->err))
        return false;
    if (session->mode == MODE_TRACE)
        return true;
    if (!commit(tree, log))
        return false;
    /* A command that made nothing must not vouch for what a plain build has put there. */
    if (!result->compiles && !result->links)
        return true;
    twin_objects_drop_others(session->records_dir.s, session->log.s);
    return code_check_save(tree->package, log, tree->err);
}

static bool conclude(struct tree *tree)
{
    const struct session *session = &tree->session;
    struct build_log log = {0};
    session_keep_traces(tree->store, session);
    bool ok = log_end_period(session->log.s, tree->err);
    wait_for_file_clock();
    if (ok)
        ok = log_read(session->log.s, &log, tree->err);
    if (ok && session->mode != MODE_TRACE)
        ok = record_made_files(tree, &log);
    if (ok)
        ok = store_lock(tree->store, tree->err);
    if (ok) {
        ok = review_and_commit(tree, &log);
        store_unlock(tree->store);
    }
    log_clear(&log);
    return ok;
}

static bool run_in_session(struct tree *tree)
{
    tree->session.cache_dir = session_choose_cache(tree->store, &tree->session);
    if (!prepare(tree))
        return false;
    if (!run_clean(tree))
        return false;
    if (!session_start(&tree->session, tree->err))
        return false;
    wait_for_file_clock();
    if (!run_renewing(tree))
        return false;
    if (!conclude(tree))
        return false;
    if (tree->session.mode != MODE_INSTRUMENT || package_last_build(tree->package)->finished ||
        !(tree->result->compiles || tree->result->continued))
        return true;
    return retreat(tree->store, &tree->session, tree->package, tree->err);
}

bool tree_build(struct store *store, const struct tree_request *request, struct tree_result *result,
                prof_error *err)
{
    *result = (struct tree_result){0};
    const char *root = request->root ? request->root : ".";
    const struct path name = package_name(store, request);
    if (!fs_is_dir(root))
        return fail(err, "%s: the source root is not a folder", root);
    if (!*path_find_program(request->command[0]).s) {
        warn_to(store->warner, "cannot run %s: there is no such program", request->command[0]);
        result->status = STATUS_NOT_FOUND;
        return true;
    }
    if (!package_name_check(name.s, err) || !store_create(store, err))
        return false;
    struct tree tree = {store,
                        request,
                        result,
                        &result->package,
                        .session = session_for(store, name.s, request->mode, root),
                        .err = err};
    if (request->atomic)
        tree.session.counters = COUNTERS_ATOMIC;
    const unsigned one_in =
        request->one_in ? request->one_in : config_settings(store->config, name.s).one_in;
    tree.session.one_in = request->mode == MODE_INSTRUMENT && one_in > 1 ? one_in : 0;
    if (request->trace_level != TRACE_OFF)
        tree.session.trace_level = request->trace_level;
    const int claim = store_claim_package(store, name.s, err);
    if (claim < 0)
        return false;
    proc_defer_stops();
    bool ok = fs_make_temp_dir(NULL, &tree.session.dir, err);
    if (ok) {
        ok = run_in_session(&tree);
        fs_remove_tree(tree.session.dir.s, NULL);
    }
    package_clear(&tree.before);
    close(claim);
    return ok;
}

void tree_result_clear(struct tree_result *result)
{
    package_clear(&result->package);
    strv_free(&result->outputs);
    strv_free(&result->left_plain);
    strv_free(&result->unseen);
    strv_free(&result->instrumented);
    strv_free(&result->passed_over);
}
