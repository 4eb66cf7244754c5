/* Lists of owned strings, and small tests on strings. */
#ifndef BASE_STRV_H
#define BASE_STRV_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Zeroed is empty. Once not empty, `at` ends in NULL, as argv does. Failure is sticky. */
struct strv {
    char **at;
    size_t len, cap;
    bool failed;
};

void strv_add(struct strv *list, const char *text);
void strv_add_len(struct strv *list, const char *text, size_t len);
void strv_addf(struct strv *list, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds each string of a NULL-terminated array, which may itself be NULL. */
void strv_extend(struct strv *list, char *const *texts);
#define strv_add_all(list, ...)                                                                    \
    strv_extend(list, (char *const *)(const char *const[]){__VA_ARGS__, NULL})
/* Adds the non-empty pieces of `text` between any of the `separators`. */
void strv_split(struct strv *list, const char *text, const char *separators);
bool strv_has(const struct strv *list, const char *text);
/* Sorts bytewise and drops repeats. */
void strv_sort_unique(struct strv *list);
bool strv_has_sorted(const struct strv *list, const char *text);
void strv_free(struct strv *list);

bool str_eq(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
/* What follows `prefix` in `text`, or NULL. */
const char *str_after(const char *text, const char *prefix);
/* Whether `text` matches one of the space-separated shell `patterns`. */
bool str_matches(const char *text, const char *patterns);
/* The place of `word` among the space-separated `words`, from 0; -1 if it is none of them. */
int str_index(const char *word, const char *words);
/* These accept the whole text or nothing. */
bool str_to_u64(const char *text, int base, uint64_t *value);
bool str_to_double(const char *text, double *value);

#endif
