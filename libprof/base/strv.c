#include "base/strv.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"

static void adopt(struct strv *list, char *text)
{
    if (!text || list->failed || !vec_add(list, text)) {
        free(text);
        list->failed = true;
    } else if (vec_push(list)) {
        list->len--;
    } else {
        list->at[--list->len] = NULL;
        free(text);
        list->failed = true;
    }
}

void strv_add(struct strv *list, const char *text)
{
    adopt(list, strdup(text));
}

void strv_add_len(struct strv *list, const char *text, size_t len)
{
    adopt(list, strndup(text, len));
}

void strv_addf(struct strv *list, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    adopt(list, vasprintf(&text, format, args) < 0 ? NULL : text);
    va_end(args);
}

void strv_extend(struct strv *list, char *const *texts)
{
    for (; texts && *texts; texts++)
        strv_add(list, *texts);
}

void strv_split(struct strv *list, const char *text, const char *separators)
{
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        const size_t len = strcspn(text, separators);
        strv_add_len(list, text, len);
        text += len;
    }
}

bool strv_has(const struct strv *list, const char *text)
{
    vec_each (item, list)
        if (str_eq(*item, text))
            return true;
    return false;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort_unique(struct strv *list)
{
    if (!list->len)
        return;
    vec_sort(list, by_text);
    size_t kept = 1;
    for (size_t i = 1; i < list->len; i++) {
        if (str_eq(list->at[i], list->at[kept - 1]))
            free(list->at[i]);
        else
            list->at[kept++] = list->at[i];
    }
    list->len = kept;
    list->at[kept] = NULL;
}

bool strv_has_sorted(const struct strv *list, const char *text)
{
    return list->len && bsearch(&text, list->at, list->len, sizeof *list->at, by_text);
}

void strv_free(struct strv *list)
{
    vec_each (item, list)
        free(*item);
    free(list->at);
    *list = (struct strv){0};
}

bool str_eq(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool str_starts(const char *text, const char *prefix)
{
    return str_after(text, prefix) != NULL;
}

bool str_ends(const char *text, const char *suffix)
{
    const size_t len = strlen(text), tail = strlen(suffix);
    return len >= tail && str_eq(text + len - tail, suffix);
}

const char *str_after(const char *text, const char *prefix)
{
    const size_t len = strlen(prefix);
    return strncmp(text, prefix, len) == 0 ? text + len : NULL;
}

bool str_matches(const char *text, const char *patterns)
{
    while (*patterns) {
        char pattern[256];
        const size_t len = strcspn(patterns, " ");
        /* Most patterns fail on their literal start, which spares the slow call. */
        const bool may_match = strncmp(text, patterns, strcspn(patterns, " *?[\\")) == 0;
        if (may_match && len && len < sizeof pattern) {
            memcpy(pattern, patterns, len);
            pattern[len] = '\0';
            if (fnmatch(pattern, text, 0) == 0)
                return true;
        }
        patterns += len + (patterns[len] == ' ');
    }
    return false;
}

int str_index(const char *word, const char *words)
{
    for (int index = 0; *words; index++) {
        const size_t len = strcspn(words, " ");
        if (strncmp(word, words, len) == 0 && !word[len])
            return index;
        words += len + (words[len] == ' ');
    }
    return -1;
}

bool str_to_u64(const char *text, int base, uint64_t *value)
{
    char *end;
    errno = 0;
    const uint64_t parsed = strtoull(text, &end, base);
    if (!isxdigit((unsigned char)*text) || *end || errno)
        return false;
    *value = parsed;
    return true;
}

bool str_to_double(const char *text, double *value)
{
    char *end;
    const double parsed = strtod(text, &end);
    if (end == text || *end || !isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}
