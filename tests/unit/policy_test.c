/* A package's state, and the build that each mode gives it, over a scratch store. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include <prof/store.h>

#include "base/fs.h"
#include "base/hash.h"
#include "package/profile_files.h"
#include "package/status.h"
#include "plan/policy.h"

enum { TOOL = 11, OTHER_TOOL = 12, LIBRARY = 13, DAY = 24 * 60 * 60 };

static struct path scratch;
static struct store store;
static struct package package;

static void configure(const char *text)
{
    struct buf content = {0};
    buf_add_str(&content, text);
    assert_true(fs_write(getenv("PROFCTL_CONFIG"), &content, 0, NULL));
    buf_free(&content);
    store_close(&store);
    assert_true(store_open(&store, scratch.s, NULL, NULL));
}

static int set_up(void **unused)
{
    (void)unused;
    assert_true(fs_make_temp_dir(NULL, &scratch, NULL));
    setenv("PROFCTL_CONFIG", path_of("%s/conf", scratch.s).s, 1);
    unsetenv(PLAIN_VARIABLE);
    store.lock = -1;
    configure("");
    assert_true(store_create(&store, NULL));
    assert_true(package_load(&store, "app-misc/foo", &package, NULL));
    assert_true(package_set_text(&package.manager, "portage", NULL));
    assert_true(package_set_text(&package.version, "1", NULL));
    package.stage = 1;
    package.compiler = hash_str("");
    return 0;
}

static int tear_down(void **unused)
{
    (void)unused;
    package_clear(&package);
    store_close(&store);
    return !fs_remove_tree(scratch.s, NULL);
}

static void built(enum package_phase phase)
{
    package.phase = phase;
    package.instrumented_at = (uint64_t)time(NULL);
    assert_true(package_save(&package, NULL));
}

static void installs(uint64_t id, const char *path)
{
    *vec_push(&package.binaries) =
        (struct package_binary){.id = id, .path = strdup(path), .library = id == LIBRARY};
}

/* Adds one run of a binary to the folded profile. */
static void ran(uint64_t binary)
{
    const struct path path = stored_local_path(&package);
    struct profile profile = {0};
    assert_true(stored_read(&package, path.s, &profile, NULL));
    struct source *source = source_put(target_put(&profile, "gcc-1-any"), 1, "a.c");
    struct shape *shape = shape_put(function_put(source, hash_str("f"), "f"),
                                    &(struct shape_key){.sizes = {[COUNTER_EDGE] = 1}});
    assert_true(shape_add_counter(shape, COUNTER_EDGE, 0, 5));
    struct origin *origin = origin_put(&profile, binary);
    *origin = (struct origin){binary, origin->sequence + 1, origin->runs + 1, binary};
    assert_true(stored_write(&package, path.s, &profile, NULL));
    profile_clear(&profile);
}

static struct package_status status(void)
{
    struct package_status found;
    assert_true(status_scan(&store, &package, &found, NULL));
    return found;
}

#define assert_state(name) assert_string_equal(state_name(status().state), name)

/* "instrument", "optimize", "plain", "skip", or "unseen" if the store is not to hear of it. */
static const char *decide(const char *mode, const char *version)
{
    const struct stage_request request = {
        .package = package.name, .version = version, .mode = mode, .compiler = "no-such-compiler"};
    struct decision decision;
    assert_true(policy_decide(&store, &request, &decision, NULL));
    assert_int_equal(profile_total(&decision.profile) > 0, decision.mode == MODE_OPTIMIZE);
    profile_clear(&decision.profile);
    if (!decision.recorded)
        return "unseen";
    if (*decision.reason.s)
        return "skip";
    if (decision.mode == MODE_PLAIN)
        return "plain";
    return decision.mode == MODE_OPTIMIZE ? "optimize" : "instrument";
}

#define assert_decision(mode, version, expected)                                                   \
    assert_string_equal(decide(mode, version), expected)
#define TEST(name) static void name(__attribute__((unused)) void **unused)

TEST(an_installed_package_is_ready_once_every_executable_has_run)
{
    installs(TOOL, "/bin/a");
    installs(OTHER_TOOL, "/bin/b");
    installs(LIBRARY, "/lib/c.so");
    built(PHASE_INSTRUMENTED);
    assert_int_equal(status().waiting, 2);
    ran(TOOL);
    assert_state("instrumented");
    assert_decision("auto", "1", "instrument");
    assert_decision("optimize", "1", "optimize");
    ran(OTHER_TOOL);
    assert_state("ready");
    assert_decision("auto", "2", "optimize");
    configure("min_runs = 2\n");
    assert_state("instrumented");
}

TEST(a_tree_is_ready_once_any_binary_has_run)
{
    assert_true(package_set_text(&package.manager, "", NULL));
    installs(TOOL, "/src/a");
    installs(OTHER_TOOL, "/src/test");
    built(PHASE_INSTRUMENTED);
    assert_state("instrumented");
    ran(TOOL);
    assert_state("ready");
}

TEST(runs_of_an_earlier_binary_do_not_make_it_ready)
{
    installs(LIBRARY, "/lib/c.so");
    built(PHASE_INSTRUMENTED);
    ran(TOOL);
    assert_state("instrumented");
    assert_int_equal(status().unlisted_runs, 1);
    ran(LIBRARY);
    assert_state("ready");
}

TEST(an_overdue_package_is_optimised_with_what_there_is)
{
    configure("max_instrumented_days = 10\n");
    installs(TOOL, "/bin/a");
    installs(OTHER_TOOL, "/bin/b");
    built(PHASE_INSTRUMENTED);
    ran(TOOL);
    assert_false(status().overdue);
    package.instrumented_at -= 10ULL * DAY;
    assert_true(package_save(&package, NULL));
    assert_true(status().overdue);
    assert_decision("auto", "1", "optimize");
}

TEST(a_stale_profile_is_trained_anew)
{
    configure("min_match = 0.8\n");
    ran(TOOL);
    package.matched = 0.8;
    built(PHASE_OPTIMIZED);
    assert_state("optimized");
    assert_decision("auto", "2", "optimize");
    package.matched = 0.79;
    built(PHASE_OPTIMIZED);
    assert_state("stale");
    assert_decision("auto", "2", "instrument");
}

TEST(a_new_package_is_touched_only_on_request)
{
    assert_state("plain");
    assert_decision(NULL, "1", "unseen");
    assert_decision("off", "1", "unseen");
    assert_decision("auto", "1", "instrument");
    assert_decision("optimize", "1", "plain");
    configure("skip = foo\n");
    assert_decision("auto", "1", "skip");
}

TEST(a_failure_bars_one_version_unless_the_user_insists)
{
    ran(TOOL);
    package.barred = true;
    built(PHASE_SKIPPED);
    assert_state("skipped");
    assert_decision("auto", "1", "skip");
    assert_decision("auto", "1-r1", "optimize");
    assert_decision("optimize", "1", "optimize");
    assert_decision("instrument", "1", "instrument");
    setenv(PLAIN_VARIABLE, "x/y app-misc/foo", 1);
    assert_decision("optimize", "2", "skip");
}

static bool try_lock(const prof_package *visited, void *is_free)
{
    const int fd = open(path_of("%s/packages/.lock", scratch.s).s, O_RDWR | O_CLOEXEC);
    assert_string_equal(visited->name, package.name);
    *(bool *)is_free = flock(fd, LOCK_EX | LOCK_NB) == 0;
    close(fd);
    return true;
}

TEST(the_library_calls_back_without_the_lock)
{
    built(PHASE_PLAIN);
    prof_store *opened = prof_store_open(scratch.s, NULL);
    bool is_free = false;
    assert_true(prof_store_each_package(opened, try_lock, &is_free, NULL));
    prof_store_close(opened);
    assert_true(is_free);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_installed_package_is_ready_once_every_executable_has_run),
        CASE(a_tree_is_ready_once_any_binary_has_run),
        CASE(runs_of_an_earlier_binary_do_not_make_it_ready),
        CASE(an_overdue_package_is_optimised_with_what_there_is),
        CASE(a_stale_profile_is_trained_anew),
        CASE(a_new_package_is_touched_only_on_request),
        CASE(a_failure_bars_one_version_unless_the_user_insists),
        CASE(the_library_calls_back_without_the_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
