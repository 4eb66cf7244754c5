/* Compiler command lines, the names of sources, and GCC's idents. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <math.h>
#include <unistd.h>

#include "base/fs.h"
#include "record/spelling.h"
#include "toolchain/call.h"
#include "toolchain/cc/cc.h"
#include "toolchain/gcc/ident.h"
#include "toolchain/registry/registry.h"
#include "toolchain/response_file.h"
#include "tree/benchmark.h"
#include "wrapper/intercept.h"

static struct call parsed(const char *line)
{
    struct strv words = {0};
    struct call call;
    response_split(line, &words);
    assert_true(cc_parse(words.at, &call, NULL));
    strv_free(&words);
    return call;
}

#define assert_call(line, condition)                                                               \
    do {                                                                                           \
        struct call call = parsed(line);                                                           \
        assert_true(condition);                                                                    \
        call_clear(&call);                                                                         \
    } while (0)

static void calls_are_told_apart(void **state)
{
    (void)state;
    assert_call("-c a.c -o b.c", call.builds && !call.links && call.sources.len == 1);
    assert_call("-include x.c -MF y.c -c a.cpp", call.sources.len == 1 && !call.inputs.len);
    assert_call("-x c++ notes.txt -x none b.o", call.sources.len == 1 && call.inputs.len == 1);
    assert_call("-c a.c", !call.sources.at->language);
    assert_call("-x none a.c b.c", call.sources.at[0].language && !call.sources.at[1].language);
    assert_call("-x c++ a.c b.c", str_eq(call.sources.at[1].language, "c++") && !call.untouched);
    assert_call("-x c a.c b.c", call.untouched);
    assert_call("-E a.c", !call.builds);
    assert_call("-v", !call.builds);
    assert_call("-dumpversion", !call.builds);
    assert_call("-c conftest.c", call.probe);
    assert_call("-xc - -o x", call.probe);
    assert_call("-c a.c --coverage", call.own_profile && call.untouched);
    assert_call("a.h -o a.h.gch", !call.links && call.untouched);
    assert_call("-nostdlib a.o", call.bare);
    assert_call("-shared -nostdlib crti.o a.o -lc", !call.bare && call.explicit_libc);
    assert_call("-r -nostdlib a.o -o b.o", !call.bare && call.relocatable);
    assert_call("-flto=auto -fno-lto a.o", !call.lto);
    assert_call("-m32 --sysroot /s -O2 a.c", call.abi.len == 3);
    assert_call("-MMD -MT t -Wp,-MD,d -o o -c a.c -lm -O2", call.options.len == 1);
}

static uint64_t codegen_of(const char *line)
{
    struct call call = parsed(line);
    call_clear(&call);
    return call.codegen;
}

static void only_code_generation_options_count(void **state)
{
    (void)state;
    assert_true(codegen_of("-O2 -c a.c") == codegen_of("-I /x -g -Wall -O2 -DX -c b.c -o c.o"));
    assert_false(codegen_of("-O2 -c a.c") == codegen_of("-O3 -c a.c"));
    assert_false(codegen_of("-c a.c") == codegen_of("-c a.c -fnever-heard-of"));
}

static void a_response_file_that_includes_itself_is_refused(void **state)
{
    (void)state;
    struct path dir;
    struct buf text = {0};
    struct call call;
    prof_error err;
    assert_true(fs_make_temp_dir(NULL, &dir, NULL));
    buf_printf(&text, "@%s/loop", dir.s);
    assert_true(fs_write(text.data + 1, &text, 0, NULL));
    assert_false(cc_parse((char *[]){text.data, NULL}, &call, &err));
    assert_true(str_ends(err.message, "/loop: response files nest deeper than 32"));
    call_clear(&call);
    buf_free(&text);
    fs_remove_tree(dir.s, NULL);
}

static void aux_names_follow_the_driver(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-c src/a.c", "a"},
        {"-c a.c -o out/b.c.o", "out/b.c"},
        {"a.c", "a"},
        {"b.c", "a-b"},
        {"src/p.c -o out/p", "out/p"},
        {"p.c q.o -o out/p", "out/p-p"},
        {"-c a.c -dumpdir d/ -o out/b.o", "d/b"},
        {"-c a.c -dumpbase k.c -dumpbase-ext .c -o out/b.o", "out/k"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct call call = parsed(cases[i][0]);
        assert_string_equal(gcc_aux_name(&call, call.sources.at).s, cases[i][1]);
        call_clear(&call);
    }
    assert_int_equal(gcc_public_ident("main"), 108032747);
}

static void names_hold_no_build_folder(void **state)
{
    (void)state;
    uint64_t old_key, new_key;
    assert_string_equal(source_name("/none/a", "/none/a/lua-5.4.4/./l.c", &old_key).s,
                        "lua-5.4.4/l.c");
    source_name("/none/b", "/none/b/x/../lua-5.4.6rc1/l.c", &new_key);
    assert_true(old_key == new_key);
    assert_string_equal(without_versions("sha-256/v1.2/x-1.2.c").s, "sha-256//x-1.2.c");
    assert_string_equal(source_name("/none/p/build", "/none/p/src/a.c", &old_key).s, "src/a.c");
    assert_string_equal(source_name("/none/build", "/none-either/alice/a.c", &old_key).s, "a.c");
    assert_string_equal(spelling_portable("/none/a", "/none/a/src/l.c").s, "^/src/l.c");
    assert_string_equal(spelling_predict("^/src/a.c", "/new/src/a.c", "^/lib/b.c").s,
                        "/new/lib/b.c");
    assert_string_equal(spelling_predict("a", "obj/a", "b").s, "obj/b");
    assert_string_equal(spelling_predict("a.c", "a.c", "sub/b.c").s, "sub/b.c");
}

static void compilers_are_known_by_name(void **state)
{
    (void)state;
    static const char *const names[] = {"cc", "g++-12", "x86_64-pc-linux-gnu-gcc-13.2",
                                        "clang++-19"};
    static const char *const others[] = {"gcc-ar", "gcc-nm-12", "clang-tidy", "profctl-cc", "icc"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_true(is_compiler_name(names[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(is_compiler_name(others[i]));
}

static void the_interval_is_students(void **state)
{
    (void)state;
    /* The mean is 0.1 and its standard error 0.0447; t is 2.571 with five degrees of freedom. */
    const struct comparison result = comparison_of((double[]){0, 0, 0, 0.2, 0.2, 0.2}, 6);
    assert_float_equal(log1p(result.gain), 0.1, 1e-6);
    assert_float_equal(log1p(result.high), 0.1 + 2.571 * 0.044721, 1e-4);
    assert_true(result.low < 0 && !comparison_is_clearly_slower(&result));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_told_apart),
        cmocka_unit_test(only_code_generation_options_count),
        cmocka_unit_test(a_response_file_that_includes_itself_is_refused),
        cmocka_unit_test(aux_names_follow_the_driver),
        cmocka_unit_test(names_hold_no_build_folder),
        cmocka_unit_test(compilers_are_known_by_name),
        cmocka_unit_test(the_interval_is_students),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
