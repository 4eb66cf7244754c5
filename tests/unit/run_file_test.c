/* The runtime's writer against libprof's reader, with made-up counters. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "base/fs.h"
#include "runtime/save.h"
#include "store/run_file.h"

enum { UNIT = 0x77, CALLER = 5, CALLEE = 3, CALLEE_ENTRY = 0x1230, EDGES = 2000 };
enum { CALL_SLOT = EDGES, BITS_SLOT, FIRST_RUN_SLOT };

static struct {
    uint64_t edges[EDGES], bits, first_run;
    uint64_t target, calls;
} program;

/* CALLER has every sort of counter. CALLEE never runs. */
static void walk(struct sink *sink, uint64_t root)
{
    (void)root;
    sink_unit(sink, UNIT);
    sink_function(
        sink, CALLER, 0xc0ffee, 0x1000,
        (uint32_t[RUN_KINDS]){EDGES, [RUN_CALL] = 1, [RUN_ADDRESS_BITS] = 1, [RUN_FIRST_RUN] = 1});
    sink_function(sink, CALLEE, 0xbeef, CALLEE_ENTRY, (uint32_t[RUN_KINDS]){2});
    if (!sink_wants_counts(sink))
        return;
    sink_counters(sink, RUN_EDGE, (address)program.edges, EDGES);
    sink_value(sink, program.target, program.calls);
    sink_counter(sink, RUN_CALL, program.calls);
    sink_counter(sink, RUN_ADDRESS_BITS, program.bits);
    sink_counter(sink, RUN_FIRST_RUN, program.first_run);
    sink_skip(sink, 2);
}

static struct hook_identity identity = {.name = "made.tmp.up"};
static struct hook_part part = {.package = 0xabc, .file_id = 0x42, .family = "gcc"};
static struct counters counters = {.identity = &identity, .part = &part, .walk = walk};

static struct path store;
static int folder;
static struct buf content;
static struct profile profile;
static struct run_summary summary;
static prof_error err;

static int set_up(void **state)
{
    (void)state;
    memset(&program, 0, sizeof program);
    identity.binary = le64_of(0x42);
    if (!fs_make_temp_dir(NULL, &store, NULL))
        return -1;
    folder = folder_open(store.s, true);
    return folder < 0;
}

static int tear_down(void **state)
{
    (void)state;
    close(folder);
    buf_free(&content);
    profile_clear(&profile);
    return !fs_remove_tree(store.s, NULL);
}

static struct path file_path(const char *number)
{
    return path_of("%s/runs/%u/made_tmp.up-0000000000000042%s.prof", store.s, sys_user(), number);
}

/* Saves what has been counted since `earlier`, which it replaces. */
static void save_since(struct space *earlier)
{
    struct space snapshot, difference = {0};
    assert_true(snapshot_take(&counters, &snapshot));
    struct run_record *news =
        snapshot_subtract(record_in(&snapshot), record_in(earlier), &difference);
    assert_true(news && append_record(folder, &counters, news));
    space_release(&difference);
    space_release(earlier);
    *earlier = snapshot;
}

static void save_run(void)
{
    struct space snapshot = {0};
    save_since(&snapshot);
    space_release(&snapshot);
}

static bool decode_content(void)
{
    profile_clear(&profile);
    return run_file_decode(content.data, content.len, &summary, target_put(&profile, "raw"), &err);
}

static void load(const char *path)
{
    buf_clear(&content);
    assert_true(fs_read(path, SIZE_MAX, &content, NULL));
    assert_true(decode_content());
}

static const struct shape *shape_of(uint64_t ident)
{
    const struct function *function =
        function_find(source_find(&profile.targets.at[0], UNIT), ident);
    assert_non_null(function);
    return &function->shapes.at[0];
}

static void each_kind_merges_by_its_rule(void **state)
{
    (void)state;
    program = (__typeof__(program)){{UINT64_MAX - 1, 3}, 0x10, 9, CALLEE_ENTRY, 7};
    save_run();
    program = (__typeof__(program)){{5, 4}, 0x11, 4, 0xdead, 2};
    save_run();
    load(file_path("").s);
    const struct shape *shape = shape_of(CALLER);
    assert_true(shape->counters[0] == UINT64_MAX);
    assert_int_equal(shape->counters[1], 7);
    assert_int_equal(shape->counters[CALL_SLOT], 9);
    assert_int_equal(shape->counters[BITS_SLOT], 0x11);
    assert_int_equal(shape->counters[FIRST_RUN_SLOT], 4);
    assert_int_equal(shape->values.len, 1);
    assert_int_equal(shape->values.at[0].value, CALLEE);
    assert_int_equal(shape->values.at[0].count, 7);
    assert_null(shape_of(CALLEE)->counters);
    assert_int_equal(shape_of(CALLEE)->key.checksum, 0xbeef);
}

static void later_saves_of_a_run_add_only_what_is_new(void **state)
{
    (void)state;
    struct space saved = {0};
    program = (__typeof__(program)){{10, 8}, 1, 2, CALLEE_ENTRY, 5};
    save_since(&saved);
    program = (__typeof__(program)){{25, 6, 1}, 3, 2, CALLEE_ENTRY, 11};
    save_since(&saved);
    space_release(&saved);
    load(file_path("").s);
    assert_memory_equal(shape_of(CALLER)->counters, ((uint64_t[]){25, 8, 1}), 24);
    assert_int_equal(shape_of(CALLER)->values.at[0].count, 11);
    assert_int_equal(summary.origin.runs, 1);
    assert_int_equal(summary.origin.sequence, 2);
    assert_int_equal(summary.sum_max, 25);
}

static void merging_down_bounds_the_file_and_keeps_its_origin(void **state)
{
    (void)state;
    enum { RUNS = 600 };
    for (size_t i = 0; i < EDGES; i++)
        program.edges[i] = 1ULL << 33;
    save_run();
    load(file_path("").s);
    const uint64_t origin = summary.origin.id;
    for (int run = 1; run < RUNS; run++) {
        /* Far more values than a site keeps, and one that recurs. */
        program.target = run % 3 ? 0x9000 + (uint64_t)run : CALLEE_ENTRY;
        program.calls = 1;
        save_run();
    }
    load(file_path("").s);
    assert_in_range(content.len, 1, 320 << 10);
    assert_true(summary.origin.id == origin);
    assert_int_equal(summary.origin.runs, RUNS);
    assert_int_equal(summary.origin.sequence, RUNS);
    assert_true(summary.sum_max == RUNS * (1ULL << 33));
    assert_true(shape_of(CALLER)->counters[EDGES - 1] == RUNS * (1ULL << 33));
    assert_int_equal(shape_of(CALLER)->values.at[0].count, RUNS / 3 - 1);
}

static void a_record_torn_anywhere_costs_only_itself(void **state)
{
    (void)state;
    program.edges[0] = 1;
    save_run();
    load(file_path("").s);
    const size_t first_end = content.len;
    save_run();
    load(file_path("").s);
    struct buf whole = content;
    for (size_t cut = first_end + 1; cut < whole.len; cut++) {
        content = (struct buf){0};
        buf_add(&content, whole.data, cut);
        buf_add(&content, whole.data + first_end, whole.len - first_end);
        assert_true(decode_content());
        assert_int_equal(summary.torn, 1);
        assert_int_equal(shape_of(CALLER)->counters[0], 2);
        buf_free(&content);
    }
    buf_free(&whole);
}

static void no_changed_byte_goes_unnoticed(void **state)
{
    (void)state;
    program.edges[0] = 1;
    save_run();
    load(file_path("").s);
    for (size_t i = 0; i < content.len; i++) {
        content.data[i] ^= 0x20;
        if (decode_content())
            assert_true(summary.torn == 1 && summary.origin.runs == 0);
        else
            assert_int_equal(err.code, PROF_ERROR_INVALID);
        content.data[i] ^= 0x20;
    }
}

static void a_locked_or_damaged_file_hands_over_to_the_next(void **state)
{
    (void)state;
    save_run();
    const int holder = open(file_path("").s, O_RDONLY);
    assert_int_equal(flock(holder, LOCK_EX), 0);
    save_run();
    close(holder);
    load(file_path("").s);
    const uint64_t first_origin = summary.origin.id;
    assert_int_equal(summary.origin.runs, 1);

    assert_int_equal(truncate(file_path("").s, 0), 0);
    save_run();
    load(file_path(".1").s);
    assert_int_equal(summary.origin.runs, 2);
    assert_true(summary.origin.id != first_origin);
}

static void endless_false_records_are_refused(void **state)
{
    (void)state;
    save_run();
    load(file_path("").s);
    for (int i = 0; i < 1 << 20; i++) {
        buf_add(&content, RUN_RECORD_MAGIC, 4);
        buf_add_u32(&content, 1 << 22);
    }
    assert_false(decode_content());
    assert_string_equal(err.message, "too many damaged records");
}

/* Three runs of tests/fixtures/runtime/endings.c and work.c, as GCC 12 instruments them. */
static void version_1_still_opens(void **state)
{
    (void)state;
    load("tests/fixtures/runtime/version-1.prof");
    assert_string_equal(summary.name, "endings");
    assert_string_equal(summary.family, "gcc");
    assert_int_equal(summary.origin.runs, 3);
    assert_int_equal(profile.targets.at[0].sources.len, 2);
    assert_int_equal(summary.sum_max, 60);

    content.data[offsetof(struct run_header, version)] = 2;
    assert_false(decode_content());
    assert_non_null(strstr(err.message, "version 2"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_kind_merges_by_its_rule),
        TEST(later_saves_of_a_run_add_only_what_is_new),
        TEST(merging_down_bounds_the_file_and_keeps_its_origin),
        TEST(a_record_torn_anywhere_costs_only_itself),
        TEST(no_changed_byte_goes_unnoticed),
        TEST(a_locked_or_damaged_file_hands_over_to_the_next),
        TEST(endless_false_records_are_refused),
        TEST(version_1_still_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
