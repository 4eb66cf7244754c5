/* Which files are profctl's own, what counts as a build's success, and the steps of `auto`. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "record/ownership.h"
#include "tree/cycle.h"

static struct path scratch;
static struct ownership owned;

static void put(const char *path, const char *text)
{
    assert_true(fs_make_dirs(path_dir(path).s, 0755, NULL));
    assert_true(fs_write(path, &(struct buf){(char *)text, .len = strlen(text)}, 0, NULL));
}

/* Each member has four bytes. */
static void put_archive(const char *path, const char *first, const char *second)
{
    put(path,
        path_of("!<arch>\n%-48s%-10d`\n%s%-48s%-10d`\n%s", "a.o/", 4, first, "b.o/", 4, second).s);
}

/* A build in "tree" has written tree/a.o, tree/sub/b.o and outside.o. */
static int build_tree(void **unused)
{
    (void)unused;
    assert_true(fs_make_temp_dir(NULL, &scratch, NULL));
    assert_int_equal(chdir(scratch.s), 0);
    const char *const files[][2] = {
        {"tree/a.o", "AAAA"}, {"tree/sub/b.o", "BBBB"}, {"outside.o", "CCCC"}};
    struct build_log log = {0};
    struct logged_call *call = vec_push(&log.calls);
    assert_non_null(call);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        put(files[i][0], files[i][1]);
        assert_true(written_files_add(&call->wrote, path_absolute(files[i][0]).s));
    }
    owned = (struct ownership){.root = path_real("tree")};
    assert_true(ownership_learn(&owned, &log, owned.root.s));
    log_clear(&log);
    return 0;
}

static int remove_tree(void **unused)
{
    (void)unused;
    ownership_clear(&owned);
    return !fs_remove_tree(scratch.s, NULL);
}

static void only_recorded_content_at_its_place_is_ours(void **unused)
{
    (void)unused;
    assert_int_equal(owner_of(&owned, "tree/a.o"), OWNER_US);
    assert_int_equal(owner_of(&owned, "tree/sub/../sub/b.o"), OWNER_US);
    assert_int_equal(owner_of(&owned, "outside.o"), OWNER_NONE);
    assert_int_equal(owner_of(&owned, "tree/missing.o"), OWNER_NONE);
    put("tree/backup.o", "AAAA");
    assert_int_equal(owner_of(&owned, "tree/backup.o"), OWNER_COPY);
    put("tree/a.o", "BBBB");
    assert_int_equal(owner_of(&owned, "tree/a.o"), OWNER_COPY);
    put("tree/a.o", "AAAB");
    assert_int_equal(owner_of(&owned, "tree/a.o"), OWNER_NONE);
}

static void no_link_leads_to_a_file_of_ours(void **unused)
{
    (void)unused;
    put("elsewhere/a.o", "AAAA");
    put("elsewhere/b.o", "BBBB");
    assert_true(fs_remove_tree("tree/sub", NULL) && fs_remove_tree("tree/a.o", NULL));
    assert_int_equal(symlink("../elsewhere", "tree/sub"), 0);
    assert_int_equal(symlink("../elsewhere/a.o", "tree/a.o"), 0);
    assert_int_equal(owner_of(&owned, "tree/sub/b.o"), OWNER_NONE);
    assert_int_equal(owner_of(&owned, "tree/a.o"), OWNER_NONE);
}

static void an_archive_is_judged_by_every_member(void **unused)
{
    (void)unused;
    put_archive("tree/lib.a", "AAAA", "BBBB");
    assert_int_equal(owner_of(&owned, "tree/lib.a"), OWNER_COPY);
    put_archive("tree/lib.a", "AAAA", "blob");
    assert_int_equal(owner_of(&owned, "tree/lib.a"), OWNER_IN_PART);
    put_archive("tree/lib.a", "some", "blob");
    assert_int_equal(owner_of(&owned, "tree/lib.a"), OWNER_NONE);
    put("tree/lib.a", "!<arch>\n");
    assert_int_equal(owner_of(&owned, "tree/lib.a"), OWNER_NONE);
}

static void a_copied_tree_owns_its_own_files_only(void **unused)
{
    (void)unused;
    struct build_log log = {0};
    assert_true(written_files_add(&log.made, path_absolute("tree/a.o").s));
    put("tree-copy/a.o", "AAAA");
    struct ownership copy = {.root = path_real("tree-copy")};
    assert_true(ownership_learn(&copy, &log, owned.root.s));
    assert_int_equal(owner_of(&copy, "tree-copy/a.o"), OWNER_US);
    assert_int_equal(owner_of(&copy, "tree/a.o"), OWNER_NONE);
    assert_int_equal(owner_of(&owned, "tree-copy/a.o"), OWNER_NONE);
    ownership_clear(&copy);
    log_clear(&log);
}

#define VERDICT(mode, ...) build_verdict(mode, &(struct tree_result){__VA_ARGS__})

static void success_needs_more_than_status_zero(void **unused)
{
    (void)unused;
    assert_int_equal(VERDICT(MODE_INSTRUMENT, .compiles = 2, .treated = 1), BUILD_DONE);
    assert_int_equal(VERDICT(MODE_INSTRUMENT, .compiles = 2), BUILD_NO_COUNTERS);
    assert_int_equal(VERDICT(MODE_INSTRUMENT, .links = 1), BUILD_NO_COMPILE);
    assert_int_equal(VERDICT(MODE_INSTRUMENT, .probes = 9), BUILD_ONLY_CONFIGURED);
    assert_int_equal(VERDICT(MODE_OPTIMIZE, .continued = true), BUILD_DONE);
    assert_int_equal(VERDICT(MODE_OPTIMIZE, .continued = true, .replaced = {"a.o"}),
                     BUILD_KEPT_PLAIN_CODE);
    assert_int_equal(VERDICT(MODE_OPTIMIZE, .compiles = 2, .instrumented.len = 1),
                     BUILD_KEPT_COUNTERS);
    assert_int_equal(VERDICT(MODE_OPTIMIZE, .compiles = 2, .status = 2), BUILD_FAILED);
}

/* A letter for each step; `odd_step` has the outcome `odd`, and all others go well. */
static struct path steps(bool measures, enum cycle_step odd_step, struct step_outcome odd)
{
    struct path letters = {""};
    for (enum cycle_step step = STEP_INSTRUMENT;;) {
        letters = path_of("%s%c", letters.s, "ITPOMB.!C"[step]);
        if (step == STEP_DONE || step == STEP_STOPPED)
            return letters;
        step = cycle_next(step, step == odd_step ? odd : (struct step_outcome){.is_trained = true},
                          measures);
    }
}

#define assert_steps(expected, measures, step, ...)                                                \
    assert_string_equal(steps(measures, step, (struct step_outcome){__VA_ARGS__}).s, expected)

static void auto_goes_on_only_after_success(void **unused)
{
    (void)unused;
    assert_steps("ITO.", false, STEP_DONE, 0);
    assert_steps("ITPOM.", true, STEP_DONE, 0);
    assert_steps("ITPOMB.", true, STEP_MEASURE, .is_slower = true);
    assert_steps("ITPOCM.", true, STEP_OPTIMIZE, .needs_check = true);
    assert_int_equal(
        cycle_next(STEP_CHECK, (struct step_outcome){BUILD_FAILED, .steps_down = true}, true),
        STEP_OPTIMIZE);
    assert_int_equal(cycle_next(STEP_CHECK, (struct step_outcome){.verdict = BUILD_FAILED}, true),
                     STEP_STOPPED);
    assert_steps("IT!", true, STEP_TRAIN, .is_trained = false);
    assert_steps("IT!", false, STEP_TRAIN, .verdict = BUILD_FAILED, .is_trained = true);
    assert_steps("I!", false, STEP_INSTRUMENT, .verdict = BUILD_NO_COUNTERS);
    assert_steps("ITO.", false, STEP_INSTRUMENT, .verdict = BUILD_ONLY_CONFIGURED);
    assert_steps("ITO!", false, STEP_OPTIMIZE, .verdict = BUILD_ONLY_CONFIGURED);
    assert_steps("ITPO!", true, STEP_OPTIMIZE, .verdict = BUILD_KEPT_COUNTERS);
}

static void auto_cleans_again_only_for_what_was_not_rebuilt(void **unused)
{
    (void)unused;
    assert_true(cycle_cleaning_helps(STEP_OPTIMIZE, BUILD_NO_COMPILE));
    assert_true(cycle_cleaning_helps(STEP_PLAIN, BUILD_KEPT_COUNTERS));
    assert_false(cycle_cleaning_helps(STEP_OPTIMIZE, BUILD_FAILED));
    assert_false(cycle_cleaning_helps(STEP_INSTRUMENT, BUILD_NO_COMPILE));
}

int main(void)
{
#define IN_TREE(test) cmocka_unit_test_setup_teardown(test, build_tree, remove_tree)
    const struct CMUnitTest tests[] = {
        IN_TREE(only_recorded_content_at_its_place_is_ours),
        IN_TREE(no_link_leads_to_a_file_of_ours),
        IN_TREE(an_archive_is_judged_by_every_member),
        IN_TREE(a_copied_tree_owns_its_own_files_only),
        cmocka_unit_test(success_needs_more_than_status_zero),
        cmocka_unit_test(auto_goes_on_only_after_success),
        cmocka_unit_test(auto_cleans_again_only_for_what_was_not_rebuilt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
