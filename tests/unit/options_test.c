/* The table of compiler options, against the compilers' own lists. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <stdio.h>
#include <string.h>

#include "base/fs.h"
#include "base/proc.h"
#include "toolchain/cc/cc.h"
#include "toolchain/response_file.h"

/* Clang writes the file that -MJ names even under -###. */
static struct path scratch;

static struct buf output_of(char *const *argv)
{
    struct buf text = {0};
    struct proc_result ended;
    const struct proc proc = {argv,
                              .env = (char *[]){"LC_ALL=C", NULL},
                              .dir = scratch.s,
                              .out = &text,
                              .quiet = true,
                              .errors_to_out = true};
    assert_true(proc_run(&proc, &ended, NULL));
    return text;
}

/* The first word of each line that the compiler prints for `request`, but for queries. */
static struct strv listed(const char *compiler, const char *request)
{
    struct buf text = output_of((char *[]){(char *)compiler, (char *)request, NULL});
    struct strv lines = {0}, options = {0};
    strv_split(&lines, buf_str(&text), "\n");
    vec_each (line, &lines) {
        const struct path option = path_of("%.*s", (int)strcspn(*line, " \t"), *line);
        if (str_matches(option.s, "-?*") &&
            !str_matches(option.s, "-- -W?* --warn-* *=?* *help* *version -*print-* -dump[fmsv]* "
                                   "--autocomplete* --completion* -cc1* --config* --driver-mode* "
                                   "--rsp-quoting* -*specs* -working-directory*"))
            strv_add(&options, option.s);
    }
    strv_sort_unique(&options);
    strv_free(&lines);
    buf_free(&text);
    assert_true(options.len > 500);
    return options;
}

static size_t disagreement(const char *compiler, const char *option, bool takes_next)
{
    struct call call;
    assert_true(cc_parse((char *[]){(char *)option, "next.o", NULL}, &call, NULL));
    const bool agrees = takes_next == (call.inputs.len == 0);
    call_clear(&call);
    if (!agrees)
        printf("%s: %s takes %s\n", compiler, option, takes_next ? "the next word" : "no word");
    return !agrees;
}

/* One call has every option, each followed by a file that Clang misses unless it is a value. */
static size_t check_clang(const char *compiler)
{
    struct strv options = listed(compiler, "--autocomplete=-"), argv = {0};
    strv_add_all(&argv, compiler, "-###");
    vec_each (option, &options) {
        strv_add(&argv, *option);
        strv_addf(&argv, "none-%td", option - options.at);
    }
    struct buf errors = output_of(argv.at);
    size_t wrong = 0;
    vec_each (option, &options) {
        const struct path missed = path_of("directory: 'none-%td'", option - options.at);
        /* These mean nothing without a joined value, or go with their word unnoticed. */
        if (!str_matches(*option, "-J -R -fxray-*= --no-gpu-bundle-output --no-offload-compress"))
            wrong += disagreement(compiler, *option, !strstr(buf_str(&errors), missed.s));
    }
    buf_free(&errors);
    strv_free(&argv);
    strv_free(&options);
    return wrong;
}

static bool lacks_value(const char *compiler, const char *option, const char *value)
{
    struct buf errors =
        output_of((char *[]){(char *)compiler, "-###", (char *)option, (char *)value, NULL});
    const bool lacks = strstr(buf_str(&errors), "missing");
    buf_free(&errors);
    return lacks;
}

/* GCC needs a call for each, so the thousands of -f, -g and -m flags and their twins are left out.
 */
static size_t check_gcc(const char *compiler)
{
    struct strv options = listed(compiler, "--completion=-");
    size_t wrong = 0;
    vec_each (option, &options) {
        if (str_matches(*option, "-[fgmW]* --machine-* --debug=* --no-* *=") ||
            strv_has_sorted(&options, path_of("-f%s", *option + 2).s))
            continue;
        if (lacks_value(compiler, *option, NULL))
            wrong += disagreement(compiler, *option, !lacks_value(compiler, *option, "value"));
    }
    strv_free(&options);
    return wrong;
}

static void check_installed(const char *const *compilers, size_t (*check)(const char *))
{
    size_t found = 0, wrong = 0;
    for (; *compilers; compilers++) {
        const char *tools = getenv("PROFCTL_TOOLS");
        const struct path below_tools =
            tools ? path_of("%s/%s", tools, *compilers)
                  : path_in_home("XDG_CACHE_HOME", ".cache",
                                 path_of("profctl-tools/%s", *compilers).s);
        const struct path path =
            path_find_program(strchr(*compilers, '/') ? below_tools.s : *compilers);
        found += *path.s != '\0';
        wrong += *path.s ? check(path.s) : 0;
    }
    if (!found && !getenv("CI"))
        skip();
    assert_true(found > 0);
    assert_int_equal(wrong, 0);
}

static void gcc_agrees_on_which_options_take_a_value(void **state)
{
    (void)state;
    check_installed((const char *[]){"gcc-11", "gcc-newest/bin/x86_64-conda-linux-gnu-gcc", NULL},
                    check_gcc);
}

static void so_does_clang(void **state)
{
    (void)state;
    check_installed((const char *[]){"clang-14", "clang-19", "clang-newest/bin/clang", NULL},
                    check_clang);
}

static void assert_same_call(const char *spelled, const char *usual)
{
    struct strv words = {0}, expected = {0};
    struct call call;
    response_split(spelled, &words);
    response_split(usual, &expected);
    assert_true(cc_parse(words.at, &call, NULL));
    assert_int_equal(call.args.len, expected.len);
    for (size_t i = 0; i < expected.len; i++)
        assert_string_equal(call.args.at[i], expected.at[i]);
    call_clear(&call);
    strv_free(&words);
    strv_free(&expected);
}

static void long_options_are_read_as_short_ones(void **state)
{
    (void)state;
    assert_same_call("--include a.h --include=b.h --std c11 --std=c17",
                     "-include a.h -include b.h -std=c11 -std=c17");
    assert_same_call("--optimize --optimize=2 --machine 32 --save-temps=cwd",
                     "-O -O2 -m32 -save-temps=cwd");
    assert_same_call("--lto --profile-generate --sysroot /s",
                     "-flto -fprofile-generate --sysroot /s");
    assert_same_call("-Xlinker --entry -Xlinker start --output",
                     "-Xlinker --entry -Xlinker start --output");
}

static int make_scratch(void **state)
{
    (void)state;
    return !fs_make_temp_dir(NULL, &scratch, NULL);
}

static int remove_scratch(void **state)
{
    (void)state;
    return !fs_remove_tree(scratch.s, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcc_agrees_on_which_options_take_a_value),
        cmocka_unit_test(so_does_clang),
        cmocka_unit_test(long_options_are_read_as_short_ones),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
