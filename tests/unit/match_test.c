/* Which counts of a snapshot go to the functions about to be compiled. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include "base/fs.h"
#include "match/match.h"

enum { CHECKSUM = 5, OTHER_CHECKSUM = 6, OLD_TEXT = 100, NEW_TEXT = 200 };

struct scene {
    struct path root;
    struct profile profile;
    struct compiler compiler;
    struct job job;
    struct source wanted;
    bool sums_copies;
};

static int set_up(void **state)
{
    struct scene *scene = *state = calloc(1, sizeof *scene);
    assert_non_null(scene);
    assert_true(fs_make_temp_dir(NULL, &scene->root, NULL));
    scene->compiler = (struct compiler){.target = "any"};
    scene->job = (struct job){.compiler = &scene->compiler, .root = scene->root.s};
    return 0;
}

static int tear_down(void **state)
{
    struct scene *scene = *state;
    fs_remove_tree(scene->root.s, NULL);
    profile_clear(&scene->profile);
    source_clear(&scene->wanted);
    vec_free(&scene->job.used);
    free(scene);
    return 0;
}

static struct shape *add_function(struct source *source, const char *name, uint64_t checksum,
                                  unsigned flags)
{
    struct function *function = function_put(source, hash_str(name), name);
    assert_true(function_describe(function, NULL, flags));
    return shape_put(function, &(struct shape_key){checksum, 0, {1}});
}

/* A source of the profiled build, which is still in the tree. */
static void profiled(struct scene *scene, const char *path, const char *name, uint64_t count,
                     unsigned flags)
{
    struct source *source = source_put(target_put(&scene->profile, "any"), hash_str(path), path);
    const uint64_t context = hash_and_str(OLD_TEXT, path);
    source->runs = 1;
    assert_true(variant_put(source, context, path, path));
    struct shape *shape = add_function(source, name, CHECKSUM, flags);
    assert_true(shape_add_context(shape, context));
    assert_true(shape_add_counter(shape, COUNTER_EDGE, 0, count));
    assert_true(fs_write(path_of("%s/%s", scene->root.s, path).s, &(struct buf){0}, 0, NULL));
}

/* Fills `wanted` for a compile. Gives whether the snapshot could list the functions itself. */
static bool compile(struct scene *scene, const char *path, uint64_t context)
{
    const struct path file = path_of("%s/snapshot", scene->root.s);
    struct buf content = {0};
    profile_encode(&scene->profile, PROFILE_WITH_LOOKUP, &content);
    assert_true(fs_write(file.s, &content, 0, NULL));
    buf_free(&content);
    struct profile_file *snapshot = profile_file_open(file.s, NULL);
    const struct job_source source = {.key = hash_str(path), .context = context};
    struct matcher matcher;
    bool listed;
    assert_true(matcher_open(&matcher, &scene->job, snapshot, NULL));
    matcher.sums_copies = scene->sums_copies;
    assert_true(matcher_list(&matcher, &source, &scene->wanted, &listed, NULL));
    assert_true(matcher_fill(&matcher, &source, &scene->wanted, NULL));
    matcher_close(&matcher);
    profile_file_close(snapshot);
    return listed;
}

/* -1 if the compiler is told nothing of the function. */
static int64_t given(const struct scene *scene, const char *name)
{
    const struct function *function = function_find(&scene->wanted, hash_str(name));
    assert_non_null(function);
    return function->shapes.len ? (int64_t)function_total(function) : -1;
}

static void the_same_text_gets_everything(void **state)
{
    struct scene *scene = *state;
    profiled(scene, "a.c", "hot", 70, 0);
    profiled(scene, "a.c", "cold", 0, 0);
    assert_true(compile(scene, "a.c", hash_and_str(OLD_TEXT, "a.c")));
    assert_int_equal(given(scene, "hot"), 70);
    assert_int_equal(given(scene, "cold"), 0);
    assert_int_equal(scene->job.used.len, 1);
}

static void a_renamed_source_is_found_by_its_text(void **state)
{
    struct scene *scene = *state;
    profiled(scene, "a.c", "hot", 70, 0);
    assert_true(compile(scene, "renamed.c", hash_and_str(OLD_TEXT, "a.c")));
    assert_int_equal(given(scene, "hot"), 70);
}

static void changed_and_new_functions_are_not_called_cold(void **state)
{
    struct scene *scene = *state;
    profiled(scene, "a.c", "kept", 70, 0);
    profiled(scene, "a.c", "changed", 80, 0);
    add_function(&scene->wanted, "kept", CHECKSUM, 0);
    add_function(&scene->wanted, "changed", OTHER_CHECKSUM, 0);
    add_function(&scene->wanted, "new", CHECKSUM, 0);
    assert_false(compile(scene, "a.c", NEW_TEXT));
    assert_int_equal(given(scene, "kept"), 70);
    assert_int_equal(given(scene, "changed"), -1);
    assert_int_equal(given(scene, "new"), -1);
    assert_int_equal(scene->job.used.len, 1);
}

static void a_function_has_moved_only_if_one_source_had_it(void **state)
{
    struct scene *scene = *state;
    profiled(scene, "a.c", "moved", 70, 0);
    profiled(scene, "a.c", "main", 1, 0);
    profiled(scene, "b.c", "main", 2, 0);
    add_function(&scene->wanted, "moved", CHECKSUM, 0);
    add_function(&scene->wanted, "main", CHECKSUM, 0);
    compile(scene, "c.c", NEW_TEXT);
    assert_int_equal(given(scene, "moved"), 70);
    assert_int_equal(given(scene, "main"), -1);
}

static void three_copies(struct scene *scene)
{
    profiled(scene, "a.cc", "inlined", 0, FUNCTION_SHARED);
    profiled(scene, "b.cc", "inlined", 30, FUNCTION_SHARED);
    profiled(scene, "c.cc", "inlined", 90, FUNCTION_SHARED);
    compile(scene, "a.cc", hash_and_str(OLD_TEXT, "a.cc"));
}

static void an_inline_function_takes_its_hottest_copy(void **state)
{
    three_copies(*state);
    assert_int_equal(given(*state, "inlined"), 90);
}

static void but_not_if_the_link_adds_the_copies_up(void **state)
{
    struct scene *scene = *state;
    scene->sums_copies = true;
    three_copies(scene);
    assert_int_equal(given(scene, "inlined"), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_same_text_gets_everything),
        TEST(a_renamed_source_is_found_by_its_text),
        TEST(changed_and_new_functions_are_not_called_cold),
        TEST(a_function_has_moved_only_if_one_source_had_it),
        TEST(an_inline_function_takes_its_hottest_copy),
        TEST(but_not_if_the_link_adds_the_copies_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
