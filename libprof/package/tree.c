#include "package/tree.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "build/spelling.h"
#include "package/collect.h"
#include "package/lifecycle.h"
#include "package/outputs.h"
#include "package/status.h"
#include "package/tree_review.h"
#include "wrapper/links.h"

struct tree {
    struct store *store;
    const struct tree_request *request;
    struct tree_result *result;
    struct package *package; /* the result's */
    struct session session;
    uint64_t snapshot;
    size_t earlier_calls; /* in the log that this command continues */
    bool had_compiles;    /* likewise */
    prof_error *err;
};

struct path tree_package_name(const struct tree_request *request)
{
    if (request->package)
        return path_of("%s", request->package);
    return path_of("%s", path_base(path_real(request->root ? request->root : ".").s));
}

static bool differ_in_version(const char *a, const char *b)
{
    const struct path stem = without_versions(path_of("%s/", a).s);
    return stem.s[1] && str_eq(stem.s, without_versions(path_of("%s/", b).s).s);
}

/* The folder lua-5.4.6, having no profile, is optimised with that of lua-5.4.4 if there is no
 * other. */
static struct path package_name(const struct store *store, const struct tree_request *request)
{
    struct path name = tree_package_name(request);
    struct strv known = {0}, earlier = {0};
    if (!request->package && !request->profile && request->mode == MODE_OPTIMIZE &&
        store_packages(store, &known, NULL) && !strv_has(&known, name.s))
        vec_each (other, &known)
            if (differ_in_version(name.s, *other))
                strv_add(&earlier, *other);
    if (earlier.len == 1) {
        warn_to(store->warner, "there is no package '%s', so this is taken for '%s'", name.s,
                earlier.at[0]);
        name = path_of("%s", earlier.at[0]);
    }
    strv_free(&known);
    strv_free(&earlier);
    return name;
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
    const bool ok = collect_profile(tree->store, tree->package, &profile, tree->err) &&
                    require_profile(tree, &profile) &&
                    snapshot_add_units(tree->package, &profile, tree->err) &&
                    snapshot_write(&tree->session, &profile, &tree->snapshot, tree->err);
    profile_clear(&profile);
    return ok;
}

/* Without its assignments, so that `make CFLAGS=-O3` repeats `make`. A shell's script is none. */
static uint64_t command_hash(char *const *command)
{
    uint64_t hash = 0;
    for (char *const *word = command; *word; word++)
        if (!strchr(*word, '=') ||
            (word > command && str_matches(word[-1], "-c -[a-z]c -[a-z][a-z]c")))
            hash = hash_and_str(hash, *word);
    return hash;
}

/* A further step of one build, such as `make check` after `make`, keeps what is there. */
static bool continues(const struct tree *tree, const struct build_log *log)
{
    const struct package *package = tree->package;
    const enum build_mode mode = tree->session.mode;
    const struct package_build *last = package_last_build(package);
    if (!last || last->phase != phase_of_mode(mode) || !str_eq(last->root, tree->session.root.s) ||
        tree->request->clean || mode == MODE_PLAIN)
        return false;
    if (mode == MODE_OPTIMIZE && (package->snapshot != tree->snapshot ||
                                  package->command == command_hash(tree->request->command)))
        return false;
    struct strv outputs = {0};
    outputs_list(log, last->root, last->root, &outputs);
    /* An object that is newer than the log was rebuilt without profctl. */
    bool intact = outputs.len > 0 || !tree->had_compiles || tree->request->trains;
    vec_each (path, &outputs)
        intact = intact && (!str_ends(*path, ".o") || log_covers(log, file_time_us(*path)));
    strv_free(&outputs);
    return intact;
}

static bool remove_earlier_outputs(const struct tree *tree)
{
    bool ok = true;
    for (size_t i = tree->package->builds.len; ok && i--;) {
        const struct package_build *build = &tree->package->builds.at[i];
        struct build_log log = {0};
        ok = log_read(package_log_path(tree->package, build->number).s, &log, tree->err) &&
             outputs_remove(&log, build->root, tree->session.root.s, tree->err);
        log_clear(&log);
    }
    return ok;
}

/* Chooses the log, and lists the build first, so that even a killed one's outputs are known. */
static bool enter_build(struct tree *tree)
{
    struct package *package = tree->package;
    const struct package_build *last = package_last_build(package);
    struct build_log log = {0};
    bool ok = !last || log_read(package_log_path(package, last->number).s, &log, tree->err);
    vec_each (call, &log.calls)
        tree->had_compiles |= call->sources.len > 0;
    tree->result->continued = ok && continues(tree, &log);
    tree->had_compiles &= tree->result->continued;
    tree->earlier_calls = tree->result->continued ? log.calls.len : 0;
    log_clear(&log);
    if (ok && !tree->result->continued)
        ok = remove_earlier_outputs(tree) &&
             package_add_build(package, phase_of_mode(tree->session.mode), tree->session.root.s,
                               tree->err);
    if (!ok)
        return false;
    tree->session.log = package_log_path(package, package_last_build(package)->number);
    package->snapshot = tree->snapshot;
    package->command = command_hash(tree->request->command);
    return package_save(package, tree->err);
}

static bool prepare(struct tree *tree)
{
    struct session *session = &tree->session;
    if (!store_lock(tree->store, tree->err))
        return false;
    bool ok = package_load(tree->store, session->package.s, tree->package, tree->err);
    if (ok) {
        session->records_dir = path_of("%s", tree->package->dir);
        session->log = path_of("%s/log", session->dir.s);
    }
    ok = ok && (session->mode != MODE_OPTIMIZE || take_snapshot(tree)) &&
         (session->mode == MODE_TRACE || enter_build(tree));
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
    return !proc_interrupted() || fail(tree->err, "interrupted");
}

static bool run_command(struct tree *tree)
{
    struct strv env = {0}, argv = {0};
    bool ok = links_environment(&tree->session, &env, tree->err) &&
              links_command(&tree->session, tree->request->command, &argv, tree->err);
    if (ok) {
        const struct path link = links_program(&env, argv.at[0]);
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

static bool commit_instrumented(struct tree *tree, const struct build_log *log)
{
    struct package *package = tree->package;
    struct build_log earlier = {0};
    const bool fresh = !tree->had_compiles;
    if (fresh) {
        package->instrumented_at = (uint64_t)time(NULL);
        package->imported = false;
    }
    const bool ok =
        (!fresh || package_read_log(package, PHASE_INSTRUMENTED, 1, &earlier, tree->err)) &&
        review_binaries(tree->store, log, package, tree->err) &&
        package_commit_instrumented(tree->store, package, sources_changed(&earlier, log),
                                    tree->err);
    log_clear(&earlier);
    return ok;
}

static bool commit(struct tree *tree, const struct build_log *log)
{
    const enum build_mode mode = tree->session.mode;
    const struct tree_result *result = tree->result;
    if (mode == MODE_TRACE || !(result->compiles || tree->had_compiles))
        return true;
    if (mode == MODE_INSTRUMENT)
        return commit_instrumented(tree, log);
    if (result->status != 0)
        return true;
    if (mode == MODE_OPTIMIZE)
        return package_commit_optimized(tree->package, &tree->session, log, tree->err);
    tree->package->phase = PHASE_PLAIN;
    return package_save(tree->package, tree->err);
}

static bool conclude(struct tree *tree)
{
    const struct session *session = &tree->session;
    struct build_log log = {0};
    session_keep_traces(tree->store, session);
    if (!log_end_period(session->log.s, tree->err) || !store_lock(tree->store, tree->err))
        return false;
    /* An import may have changed the record meanwhile. */
    package_clear(tree->package);
    const bool ok = package_load(tree->store, session->package.s, tree->package, tree->err) &&
                    log_read(session->log.s, &log, tree->err) &&
                    review_build(session, &log, tree->earlier_calls, tree->result, tree->err) &&
                    commit(tree, &log);
    store_unlock(tree->store);
    log_clear(&log);
    return ok;
}

bool tree_build(struct store *store, const struct tree_request *request, struct tree_result *result,
                prof_error *err)
{
    *result = (struct tree_result){0};
    const char *root = request->root ? request->root : ".";
    const struct path name = package_name(store, request);
    if (!fs_is_dir(root))
        return fail(err, "%s: the source root is not a folder", root);
    if (!package_name_check(name.s, err) || !store_create(store, err))
        return false;
    struct tree tree = {store,
                        request,
                        result,
                        &result->package,
                        session_for(store, name.s, request->mode, root),
                        .err = err};
    if (request->atomic)
        tree.session.counters = COUNTERS_ATOMIC;
    if (request->trace_level != TRACE_OFF)
        tree.session.trace_level = request->trace_level;
    const int claim = store_claim_package(store, name.s, err);
    if (claim < 0)
        return false;
    bool ok = fs_make_temp_dir(NULL, &tree.session.dir, err);
    if (ok) {
        tree.session.cache_dir = session_choose_cache(store, &tree.session);
        ok = prepare(&tree) && run_clean(&tree) && session_start(&tree.session, err) &&
             run_command(&tree) && conclude(&tree);
        fs_remove_tree(tree.session.dir.s, NULL);
    }
    close(claim);
    return ok;
}

void tree_result_clear(struct tree_result *result)
{
    package_clear(&result->package);
    strv_free(&result->outputs);
    strv_free(&result->left_plain);
    strv_free(&result->instrumented);
}
