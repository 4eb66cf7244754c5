#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "trace/attribute.h"
#include "trace/read.h"
#include "trace/summary.h"
#include "trace/totals.h"

#undef fail
#include <cmocka.h>

static struct attributed parsed;
static struct trace *const trace = &parsed.trace;
static prof_error err;

static void parse(const char *text)
{
    assert_true(trace_parse(trace, text, strlen(text), &err));
    assert_true(trace_attribute(&parsed, "label", &err));
}

static void assert_refused(const char *text, const char *cause)
{
    assert_false(trace_parse(trace, text, strlen(text), &err));
    assert_int_equal(err.code, PROF_ERROR_INVALID);
    if (!strstr(err.message, cause))
        fail_msg("'%s' lacks '%s'", err.message, cause);
}

static void assert_span(size_t i, const char *name, int64_t duration_us, int64_t self_us,
                        uint32_t parent)
{
    assert_string_equal(trace_text(trace, trace->spans.at[i].name), name);
    assert_int_equal(trace->spans.at[i].duration, duration_us * NS_PER_US);
    assert_int_equal(parsed.facts.at[i].self, self_us * NS_PER_US);
    assert_int_equal(trace->spans.at[i].parent, parent);
}

#define SPAN(name, ts, dur) "{\"ph\":\"X\",\"name\":\"" name "\",\"ts\":" #ts ",\"dur\":" #dur "},"

static void every_token_may_cross_the_windows_edge(void **state)
{
    (void)state;
    struct buf text = {0};
    for (int padding = 4096; padding < 4096 + 1100; padding++) {
        buf_clear(&text);
        buf_printf(
            &text,
            "[{\"ph\":\"X\",%*s\"skip\":[true,null,{\"a\":-1e3}],\"ts\":1798176192571581.125,"
            "\"name\":\"a\\\"\\\\\\u00e9\\ud83d\\ude00\\ud800\\u0000\",\"dur\":12345678}]",
            padding, "");
        parse(text.data);
        assert_span(0, "a\"\\\u00e9\U0001F600\uFFFD\uFFFD", 12345678, 12345678, TRACE_NO_SPAN);
        assert_int_equal(trace->spans.at[0].start, 1798176192571581125);
    }
    buf_free(&text);
}

static void damage_is_named(void **state)
{
    (void)state;
    assert_refused("[" SPAN("a", 1, -2), "duration is negative");
    assert_refused("[" SPAN("a", 1e30, 2), "out of range");
    assert_refused("[{\"ph\":\"X\",\"dur\":1}]", "time is missing");
    assert_refused("[" SPAN("a", 1, 2) "{\"ph\":\"X\",\"ts\":", "cut short");
    assert_refused("[" SPAN("a", 1, 2) SPAN("\\q", 1, 2), "bad escape");
    assert_refused("[" SPAN("a", 1, 2) SPAN("\n", 1, 2), "control character");
    assert_refused("{\"traceEvents\":[" SPAN("a", 1, 2), "cut short");
    assert_refused("{\"traceEvents\":[]} {}", "more follows");
    assert_refused("# ninja log v5\n1\t2\tthree\n", "not a build step");
    assert_refused("\033[1mParser [A]: alloc=1 time=2\033[0m\nDesugar [A]: alloc=1", "has no time");
    assert_refused("# ninja log v99\n", "versions");
    assert_refused("Time variable wall GGC\n phase setup : 0.1 2k\n", "no TOTAL");
}

static void assert_repetition_refused(const char *head, const char *piece, size_t count,
                                      const char *cause)
{
    struct buf text = {0};
    buf_add_str(&text, head);
    while (count--)
        buf_add_str(&text, piece);
    assert_refused(text.data, cause);
    buf_free(&text);
}

static void limits_are_enforced(void **state)
{
    (void)state;
    const char *head = "{\"traceEvents\":[],\"other\":";
    assert_repetition_refused(head, "[", 300, "nests deeper");
    assert_repetition_refused(head, "1", 500, "number is over the limit");
    assert_repetition_refused("{\"traceEvents\":[\"", "sixteen letters.", 3 << 20, "16 MiB");
    assert_repetition_refused("[", "{\"ph\":\"B\",\"ts\":1},", 10001, "open spans");
}

static void unfinished_spans_last_as_long_as_the_trace(void **state)
{
    (void)state;
    parse(
        "[{\"ph\":\"E\",\"ts\":1},{\"ph\":\"B\",\"name\":\"open\",\"ts\":2}," SPAN("inner", 5, 5));
    assert_int_equal(trace->spans.len, 2);
    assert_span(0, "open", 8, 3, TRACE_NO_SPAN);
}

static void the_files_order_decides_between_equal_spans(void **state)
{
    (void)state;
    const char *const orders[] = {
        "[" SPAN("inner", 2, 5) SPAN("outer", 2, 5) SPAN("root", 0, 9),
        "[" SPAN("root", 0, 9) SPAN("outer", 2, 5) SPAN("inner", 2, 5),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        parse(orders[i]);
        assert_span(1, "outer", 5, 0, 0);
        assert_span(2, "inner", 5, 5, 1);
    }
}

static void overlaps_are_cut_but_headers_stay_whole(void **state)
{
    (void)state;
    parse("[" SPAN("Frontend", 0, 100) SPAN("ParseA", 0, 40) SPAN("Source", 10, 35)
              SPAN("ParseB", 44, 30) SPAN("overruns", 80, 21));
    assert_span(0, "Frontend", 100, 35, TRACE_NO_SPAN);
    assert_span(1, "ParseA", 40, 10, 0);
    assert_span(2, "Source", 35, 34, 0);
    assert_span(3, "ParseB", 30, 1, 2);
    assert_span(4, "overruns", 21, 20, 0);
}

static void add_big_endian(struct buf *out, uint64_t value, int bytes)
{
    while (bytes--)
        buf_add_u8(out, (uint8_t)(value >> 8 * bytes));
}

static void add_message(struct buf *log, uint64_t time_us, const char *text)
{
    add_big_endian(log, 19, 2);
    add_big_endian(log, time_us * NS_PER_US, 8);
    add_big_endian(log, strlen(text), 2);
    buf_add_str(log, text);
}

static void modules_that_compile_at_once_get_a_thread_each(void **state)
{
    (void)state;
    static const char header[] = "hdrbhetbetb\0\0\x13\xff\xff\0\0\0\0\0\0\0\0ete\0hetehdredatb";
    struct buf log = {0};
    buf_add(&log, header, sizeof header - 1);
    add_message(&log, 2, "GHC:started: Parser [B]");
    add_message(&log, 9, "GHC:finished: Parser [B]");
    add_message(&log, 1, "GHC:started: Parser [A]");
    add_message(&log, 5, "GHC:finished: Parser [A]");
    add_big_endian(&log, 0xffff, 2);
    assert_true(trace_parse(trace, log.data, log.len, &err));
    assert_true(trace_attribute(&parsed, "label", &err));
    assert_int_equal(trace->threads.len, 2);
    assert_span(0, "Parser", 4, 4, TRACE_NO_SPAN);
    assert_span(1, "Parser", 7, 7, TRACE_NO_SPAN);
    assert_string_equal(trace_text(trace, parsed.facts.at[1].module), "B");
    buf_free(&log);
}

static void families_leave_out_arguments_and_keep_operators(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"std::map<int, std::pair<a, b>>::find<c>", "std::map<$>::find<$>"},
        {"std::operator<<<char>", "std::operator<<<$>"},
        {"std::operator<<char>", "std::operator<<$>"},
        {"ptr<auto () -> int>::operator->", "ptr<$>::operator->"},
        {"a<-1>::operator>=", "a<$>::operator>="},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf family = {0};
        template_family(cases[i][0], &family);
        assert_string_equal(buf_str(&family), cases[i][1]);
        buf_free(&family);
    }
}

static void a_totals_holds_few_names_in_memory_and_loses_none(void **state)
{
    (void)state;
    enum { ROWS = 5000, NAME_LEN = 1000 };
    struct totals totals = {.width = 1};
    struct buf name = {0}, stored = {0};
    for (uint32_t row = 0; row < 2 * ROWS; row++) {
        buf_clear(&name);
        buf_printf(&name, "%*u", NAME_LEN, row % ROWS);
        if (row < ROWS)
            assert_int_equal(totals_add(&totals, hash_str(name.data), NO_ROW, name.data), row);
        else
            assert_string_equal(totals_name(&totals, row - ROWS, &stored), name.data);
    }
    assert_true(totals.names.cap < ROWS * NAME_LEN / 2);
    buf_free(&name);
    buf_free(&stored);
    totals_free(&totals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_token_may_cross_the_windows_edge),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(limits_are_enforced),
        cmocka_unit_test(unfinished_spans_last_as_long_as_the_trace),
        cmocka_unit_test(the_files_order_decides_between_equal_spans),
        cmocka_unit_test(overlaps_are_cut_but_headers_stay_whole),
        cmocka_unit_test(modules_that_compile_at_once_get_a_thread_each),
        cmocka_unit_test(families_leave_out_arguments_and_keep_operators),
        cmocka_unit_test(a_totals_holds_few_names_in_memory_and_loses_none),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    attributed_free(&parsed);
    return failures;
}
