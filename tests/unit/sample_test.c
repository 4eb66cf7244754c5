#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dwarf.h>
#include <errno.h>
#include <string.h>

#undef fail /* the library has its own */
#include "sample/collector.h"
#include "sample/format.h"
#include "sample/refusal.h"

static void assert_explained(struct refusal refusal, const char *part)
{
    prof_error err;
    assert_false(refusal_explain(&refusal, &err));
    assert_non_null(strstr(err.message, part));
}

static void a_refusal_names_its_setting(void **state)
{
    (void)state;
    assert_explained((struct refusal){EACCES, .paranoid = 3}, "perf_event_paranoid is 3; 'sysctl");
    assert_explained((struct refusal){EPERM, .paranoid = 3, .filtered = true}, "seccomp");
    assert_explained((struct refusal){EACCES, .paranoid = 2}, "SELinux");
    assert_explained((struct refusal){EACCES, .of_target = true}, "another user");
    assert_explained((struct refusal){.cause = ENOSYS}, "CONFIG_PERF_EVENTS");
    assert_explained((struct refusal){EINVAL, .frequency = 9, .max_frequency = 8},
                     "max_sample_rate");
    assert_explained((struct refusal){.cause = EMFILE}, "ulimit -Hn");
}

/* One text, one binary and one frame, then a single stack of that frame. */
static void assert_stack(uint64_t depth, uint64_t frame, uint64_t count, const char *problem)
{
    static const uint8_t start[] = {1, 'f', 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 7, 0, 0};
    struct buf body = {0};
    buf_add(&body, start, sizeof start);
    buf_add_varint(&body, depth);
    for (uint64_t i = 0; i < depth; i++) {
        buf_add_varint(&body, i > 0);
        buf_add_varint(&body, frame);
        buf_add_varint(&body, count);
    }
    buf_add_varint(&body, 0);
    struct recording recording = {0};
    prof_error err = {0};
    const bool ok = recording_decode_body(cursor_over(body.data, body.len), 1000, &recording, &err);
    assert_int_equal(ok, !problem);
    if (problem)
        assert_non_null(strstr(err.message, problem));
    else
        assert_int_equal(recording.samples, depth * count);
    recording_free(&recording);
    buf_free(&body);
}

static void a_recording_is_held_to_its_limits(void **state)
{
    (void)state;
    assert_stack(RECORDING_MAX_DEPTH, 0, 3, NULL);
    assert_stack(RECORDING_MAX_DEPTH + 1, 0, 3, "deeper than the limit");
    assert_stack(1, 1, 3, "missing frame");
    assert_stack(1, 0, UINT64_MAX, "too many samples");
    assert_stack(2, 0, RECORDING_MAX_SAMPLES / 2, "too many samples");
}

static void expressions_stay_within_the_copied_stack(void **state)
{
    (void)state;
    const uint64_t words[] = {11, 22};
    const struct registers registers = {.value[REGISTER_SP] = 1000};
    const struct stack_memory memory = {1000, cursor_over(words, sizeof words), 0};
    const struct expression_context context = {&registers, &memory, 0};
    Dwarf_Op load = {.atom = DW_OP_bregx, .number = REGISTER_SP, .number2 = 8};
    uint64_t value;
    assert_true(expression_load(&context, &load, 1, &value));
    assert_int_equal(value, 22);
    load.number2 = 9;
    assert_false(expression_load(&context, &load, 1, &value));
    load.number2 = (uint64_t)-8;
    assert_false(expression_load(&context, &load, 1, &value));
    load.number = REGISTER_COUNT;
    assert_false(expression_value(&context, &load, 1, &value));
    assert_false(expression_value(&context, &(Dwarf_Op){.atom = DW_OP_plus}, 1, &value));
}

/* Above the kernel's limit, so no real process has it. */
enum { PID = INT32_MAX };

static void deliver(struct collector *collector, uint32_t type, struct buf *body)
{
    struct event_record record = {{.type = type}, .body = cursor_over(body->data, body->len)};
    assert_true(collector_handle(collector, &record));
    buf_free(body);
}

static void map(struct collector *collector, uint64_t start, uint64_t end, const char *path)
{
    const uint64_t fields[] = {PID, start, end - start, 0, 0, 0, 0, 0};
    struct buf body = {0};
    buf_add(&body, fields, sizeof fields);
    buf_add_cstr(&body, path);
    deliver(collector, PERF_RECORD_MMAP2, &body);
}

static const char *path_at(struct collector *collector, uint64_t address)
{
    const struct region *region =
        process_region(processes_get(&collector->processes, PID), address);
    return region ? region->module->path : "";
}

static void a_mapping_replaces_what_it_overlaps(void **state)
{
    (void)state;
    static struct collector collector;
    map(&collector, 100, 200, "/missing/a");
    map(&collector, 300, 400, "/missing/b");
    map(&collector, 120, 140, "/missing/c");
    map(&collector, 130, 350, "/missing/d");
    assert_string_equal(path_at(&collector, 99), "");
    assert_string_equal(path_at(&collector, 119), "/missing/a");
    assert_string_equal(path_at(&collector, 129), "/missing/c");
    assert_string_equal(path_at(&collector, 199), "/missing/d");
    assert_string_equal(path_at(&collector, 350), "/missing/b");
    assert_string_equal(path_at(&collector, 400), "");

    deliver(&collector, PERF_RECORD_LOST, &(struct buf){0});
    assert_string_equal(path_at(&collector, 350), "");
    collector_free(&collector);
}

static void a_full_tree_still_counts_every_sample(void **state)
{
    (void)state;
    static struct collector collector = {.has_chains = true};
    map(&collector, 100, 200, "/missing/a");
    uint32_t node = CALLTREE_ROOT;
    while (collector.stacks.nodes.len < COLLECTOR_MAX_NODES)
        assert_true(calltree_descend(&collector.stacks, &node, 1000));
    const uint64_t fields[] = {PID, 0, 5, 150, 151, 152, 153, 154};
    struct buf body = {0};
    buf_add(&body, fields, sizeof fields);
    deliver(&collector, PERF_RECORD_SAMPLE, &body);
    assert_true(collector.overflowed);
    /* The program, the mark and the innermost frame. */
    assert_int_equal(collector.stacks.nodes.len, COLLECTOR_MAX_NODES + 3);
    assert_int_equal(collector.stacks.nodes.at[COLLECTOR_MAX_NODES + 2].count, 1);
    collector_free(&collector);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_names_its_setting),
        cmocka_unit_test(a_recording_is_held_to_its_limits),
        cmocka_unit_test(expressions_stay_within_the_copied_stack),
        cmocka_unit_test(a_mapping_replaces_what_it_overlaps),
        cmocka_unit_test(a_full_tree_still_counts_every_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
