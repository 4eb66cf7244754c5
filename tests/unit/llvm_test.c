#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/fs.h"
#include "toolchain/llvm/exchange.h"
#include "toolchain/llvm/llvm.h"
#include "toolchain/llvm/object.h"
#include "toolchain/llvm/text.h"

#undef fail
#include <cmocka.h>

static const char *const samples[] = {
    "clang-14.profraw",  "clang-19.profraw",  "clang-19-i386.profraw", "clang-23.profraw",
    "clang-14.profdata", "clang-19.profdata", "clang-22.profdata",
};
static const struct profile nothing;
static prof_error err;

static struct buf read_file(const char *dir, const char *name)
{
    struct buf file = {0};
    assert_true(fs_read(path_of("tests/%s/%s", dir, name).s, 1 << 20, &file, &err));
    return file;
}

static struct buf read_sample(const char *name)
{
    return read_file("fixtures/clang/sample", name);
}

static void name_hashes_are_md5(void **state)
{
    const char *digits = "1234567890123456789012345678901234567890"
                         "1234567890123456789012345678901234567890";
    const char *letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    (void)state;
    assert_int_equal(llvm_name_hash("", 0), 0x04b2008fd98c1dd4);
    assert_int_equal(llvm_name_hash("abc", 3), 0xb04fd23c98500190);
    assert_int_equal(llvm_name_hash(letters, 62), 0xf5d977d298ab74d1);
    assert_int_equal(llvm_name_hash(digits, 80), 0x55c9e32ba2f4ed57);
}

/* The two call targets tie, and keep the order in which they were first seen. */
static void every_version_gives_the_same_text(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct buf file = read_sample(samples[i]);
        struct profile profile = {0};
        struct llvm_text text = {0};
        assert_true(llvm_has_magic(file.data, file.len));
        assert_true(
            llvm_import(file.data, file.len, &nothing, path_absolute(".").s, &profile, &err));
        assert_string_equal(profile.targets.at->name, LLVM_ANY_TARGET);
        llvm_text_add_target(&text, &(struct llvm_naming){.separator = ';'}, profile.targets.at);
        assert_int_equal(text.entries.len, 3);
        assert_non_null(strstr(text.out.data, "\nsample.c;twice\n742261418966908927\n1\n5\n"));
        assert_non_null(strstr(text.out.data,
                               "\n2\n0\n1\n2\nnext:5\nsample.c;twice:5\n1\n1\n3\n0:4\n2:3\n1:3\n"));
        llvm_text_free(&text);
        profile_clear(&profile);
        buf_free(&file);
    }
}

static void a_cut_profile_is_refused_or_whole(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct buf file = read_sample(samples[i]);
        size_t refused = 0;
        for (size_t len = 0; len < file.len; len++) {
            struct profile profile = {0};
            const bool ok = llvm_import(file.data, len, &nothing, "/", &profile, &err);
            assert_int_equal(profile_total(&profile), ok ? 21 : 0);
            refused += !ok;
            profile_clear(&profile);
        }
        /* An indexed file ends in parts that hold no counts. */
        assert_true(refused + (strstr(samples[i], "raw") ? 0 : 64) >= file.len);
        buf_free(&file);
    }
}

static void front_end_counts_are_refused(void **state)
{
    struct buf file = read_sample("front-end.profraw");
    struct profile profile = {0};
    (void)state;
    assert_false(llvm_import(file.data, file.len, &nothing, "/", &profile, &err));
    assert_non_null(strstr(err.message, "-fprofile-instr-generate"));
    buf_free(&file);
}

static void both_kinds_of_object_list_their_functions(void **state)
{
    static const char *const kinds[] = {"bitcode", "elf"};
    (void)state;
    for (unsigned layout = 0; layout < COUNT_OF(kinds); layout++) {
        struct buf file = read_file("fuzz/seeds/llvm_object", kinds[layout]);
        struct llvm_listing listing = {0};
        struct source source = {0};
        assert_true(llvm_object_mark(&file, &(struct llvm_marks){layout, 7, 9}, &listing, &err));
        assert_true(llvm_listing_add(&listing, "src/sample.c", 9, &source, &err));
        assert_non_null(memmem(file.data, file.len, LLVM_MARK_SYMBOL, strlen(LLVM_MARK_SYMBOL)));
        assert_string_equal(function_find(&source, hash_str("twice"))->scope, "sample.c");
        const struct function *caller = function_find(&source, hash_str("main"));
        assert_null(caller->scope);
        assert_int_equal(llvm_unit_tag(caller->ident), 9);
        assert_int_equal(llvm_site_count(&caller->shapes.at->key, LLVM_CALL_SITE), 1);
        source_clear(&source);
        llvm_listing_clear(&listing);
        buf_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(name_hashes_are_md5),
        cmocka_unit_test(every_version_gives_the_same_text),
        cmocka_unit_test(a_cut_profile_is_refused_or_whole),
        cmocka_unit_test(front_end_counts_are_refused),
        cmocka_unit_test(both_kinds_of_object_list_their_functions),
    };
    return cmocka_run_group_tests_name("llvm", tests, NULL, NULL);
}
