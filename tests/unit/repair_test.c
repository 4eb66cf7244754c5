/* When a compile may be repeated, and what a linker's errors mean. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/cc/cc.h"
#include "wrapper/repair/link_errors.h"
#include "wrapper/repair/repeat.h"

struct scene {
    struct path dir, output;
    struct logged_call call;
};

static void put(const struct scene *scene, const char *name, const char *text)
{
    const struct buf content = {(char *)text, .len = strlen(text)};
    assert_true(fs_write(path_of("%s/%s", scene->dir.s, name).s, &content, 0, NULL));
}

/* Logs `cc -c a.c` in the scene's folder, as the wrapper would. */
static void log_compile(struct scene *scene, const char *text)
{
    struct logged_call *logged = &scene->call;
    const struct compiler compiler = {.path = path_find_program("cc")};
    put(scene, "a.c", text);
    logged->dir = strdup(scene->dir.s);
    logged->compiler = strdup(compiler.path.s);
    strv_add_all(&logged->argv, "cc", "-MD", "-c", "a.c");
    repeat_record_environment("cc", &logged->environment);
    struct call call;
    assert_true(cc_parse(logged->argv.at + 1, &call, NULL));
    const struct job job = {&call, &compiler, "/", .dir = scene->dir.s};
    struct job_source source = {.given = call.sources.at};
    assert_true(cc_fingerprint(&job, &source, NULL));
    assert_true(vec_add(&logged->sources, (struct logged_source){.input = source.input}));
    job_source_clear(&source);
    call_clear(&call);
}

static int set_up(void **state)
{
    struct scene *scene = *state = calloc(1, sizeof *scene);
    assert_non_null(scene);
    assert_true(fs_make_temp_dir(NULL, &scene->dir, NULL));
    scene->output = path_of("%s/again.o", scene->dir.s);
    put(scene, "a.h", "#define TEXT \"a b\"\n");
    return 0;
}

static int tear_down(void **state)
{
    struct scene *scene = *state;
    fs_remove_tree(scene->dir.s, NULL);
    logged_call_clear(&scene->call);
    free(scene);
    return 0;
}

static void assert_refused(const struct scene *scene, const char *cause)
{
    prof_error err;
    assert_false(repeat_is_same(&scene->call, 0, NULL));
    assert_false(repeat_compile(&scene->call, 0, scene->output.s, REPEAT_VERIFIED, &err));
    assert_non_null(strstr(err.message, cause));
    assert_false(fs_exists(scene->output.s));
}

#define SOURCE "#include \"a.h\"\nconst char *text = TEXT; int line = __LINE__;\n"

static void a_repeat_writes_its_output_and_nothing_else(void **state)
{
    struct scene *scene = *state;
    log_compile(scene, SOURCE);
    put(scene, "a.h", "#define TEXT \"a b\"\n");
    assert_true(repeat_compile(&scene->call, 0, scene->output.s, REPEAT_VERIFIED, NULL));
    struct strv names = {0};
    assert_true(fs_list(scene->dir.s, &names, NULL));
    assert_int_equal(names.len, 3);
    assert_true(strv_has(&names, "again.o"));
    strv_free(&names);
}

static void even_a_blank_or_a_line_number_is_a_change(void **state)
{
    struct scene *scene = *state;
    log_compile(scene, SOURCE);
    put(scene, "a.c", "\n" SOURCE);
    assert_refused(scene, "has changed");
    put(scene, "a.c", SOURCE);
    put(scene, "a.h", "#define TEXT \"a  b\"\n");
    assert_refused(scene, "has changed");
    assert_int_equal(unlink(path_of("%s/a.h", scene->dir.s).s), 0);
    assert_refused(scene, "is gone");
}

static void the_environment_is_the_recorded_one(void **state)
{
    struct scene *scene = *state;
    setenv("CPATH", ".", 1);
    setenv("PASSWORD", "secret", 1);
    log_compile(scene, "#include <a.h>\nconst char *text = TEXT;\n");
    unsetenv("CPATH");
    assert_true(repeat_is_same(&scene->call, 0, NULL));
    assert_false(strv_has(&scene->call.environment, "PASSWORD=secret"));
}

static void what_the_assembler_reads_cannot_be_checked(void **state)
{
    log_compile(*state, "__asm__(\".incbin \\\"a.h\\\"\");\n");
    assert_refused(*state, "not all that it reads");
}

static void an_older_log_is_not_enough(void **state)
{
    struct scene *scene = *state;
    log_compile(scene, SOURCE);
    free(scene->call.compiler);
    scene->call.compiler = NULL;
    assert_refused(scene, "too little is on record");
}

static void each_linker_names_what_is_undefined(void **state)
{
    (void)state;
    struct strv symbols = {0};
    link_errors_undefined("a.c:(.text+0x5): undefined reference to `bfd'\n"
                          "a.o:a.c:function f: error: undefined reference to 'gold'\n"
                          "ld.lld: error: undefined symbol: lld\n>>> referenced by a.c\n"
                          "ld: a.o: undefined reference to symbol 'versioned@@V1'\n",
                          &symbols);
    const char *const expected[] = {"bfd", "gold", "lld", "versioned"};
    assert_int_equal(symbols.len, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(symbols.at[i], expected[i]);
    strv_free(&symbols);
    assert_true(link_errors_are_ordinary("ld: cannot find -lz: No such file or directory\n"));
    assert_false(link_errors_are_ordinary("ld: cannot find -lgcov: No such file or directory\n"));
    assert_false(link_errors_are_ordinary("ld: warning: cannot find entry symbol _start\n"
                                          "ld: region `rom' overflowed by 8 bytes\n"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_repeat_writes_its_output_and_nothing_else),
        TEST(even_a_blank_or_a_line_number_is_a_change),
        TEST(the_environment_is_the_recorded_one),
        TEST(what_the_assembler_reads_cannot_be_checked),
        TEST(an_older_log_is_not_enough),
        cmocka_unit_test(each_linker_names_what_is_undefined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
