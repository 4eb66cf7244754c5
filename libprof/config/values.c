#include "config/values.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/strv.h"
#include "config/blanks.h"

const struct settings setting_defaults = {
    .store = "/var/cache/profile",
    .runs_from = "all",
    .max_store_size = 2ULL << 30,
    .skip = "",
    .repository = "",
    .keyring = "",
    .min_match = 0.7,
    .min_runs = 1,
    .training_budget = 0.05,
    .max_instrumented_days = 30,
    .counters = COUNTERS_AUTO,
    .one_in = 1,
    .restart = "",
    .effort = EFFORT_HIGH,
    .interposition = true,
    .bench = "",
    .trace_level = TRACE_DETAIL,
    .traces_kept = 3,
};

struct word {
    char s[64];
};

/* In lower case, without blanks. */
static struct word word_of(const char *text)
{
    struct word word = {""};
    for (size_t len = 0; *text && len + 1 < sizeof word.s;) {
        if (blank_len(text))
            text += blank_len(text);
        else
            word.s[len++] = (char)tolower((unsigned char)*text++);
    }
    return word;
}

static bool parse_text(const char *text, void *value)
{
    *(const char **)value = text;
    return true;
}

static bool parse_folder(const char *text, void *value)
{
    return *text == '/' && parse_text(text, value);
}

static bool parse_count(const char *text, void *value)
{
    return str_to_u64(text, 10, value);
}

static bool parse_one_in(const char *text, void *value)
{
    uint64_t runs;
    if (!str_to_u64(text, 10, &runs) || !runs || runs > UINT32_MAX)
        return false;
    *(unsigned *)value = (unsigned)runs;
    return true;
}

const char *setting_switch_word(const char *text)
{
    const struct word word = word_of(text);
    if (str_matches(word.s, "yes true on 1"))
        return "yes";
    return str_matches(word.s, "no false off 0") ? "no" : NULL;
}

static bool parse_switch(const char *text, void *value)
{
    const char *word = setting_switch_word(text);
    *(bool *)value = word && str_eq(word, "yes");
    return word != NULL;
}

static bool parse_share(const char *text, void *value)
{
    struct word word = word_of(text);
    const bool percent = str_ends(word.s, "%");
    if (percent)
        word.s[strlen(word.s) - 1] = '\0';
    double *share = value;
    if (!str_to_double(word.s, share))
        return false;
    *share /= percent ? 100 : 1;
    return *share >= 0 && *share <= 1;
}

static bool parse_size(const char *text, void *value)
{
    static const char units[] = "kmgt";
    const struct word word = word_of(text);
    char *suffix;
    double size = strtod(word.s, &suffix);
    const char *unit = *suffix ? strchr(units, *suffix) : NULL;
    for (const char *step = units; unit && step <= unit; step++)
        size *= 1024;
    suffix += unit != NULL;
    if (!isdigit((unsigned char)word.s[0]) || size > 1e18 ||
        (*suffix && !str_matches(suffix, "b ib")))
        return false;
    *(uint64_t *)value = (uint64_t)size;
    return true;
}

static bool parse_counters(const char *text, void *value)
{
    const int index = str_index(word_of(text).s, "auto atomic single");
    *(enum counter_update *)value = (enum counter_update)index;
    return index >= 0;
}

static bool parse_effort(const char *text, void *value)
{
    *(enum effort *)value = effort_named(text);
    return *(enum effort *)value != EFFORT_NONE;
}

static bool parse_trace_level(const char *text, void *value)
{
    return trace_level_parse(word_of(text).s, value);
}

/* After what is expected come `per_package` and, for a list, its scope. */
#define SETTING(key, parser, wanted, ...)                                                          \
    {                                                                                              \
        .name = #key, .parse = (parser), .offset = offsetof(struct settings, key),                 \
        .expected = (wanted), .per_package = __VA_ARGS__                                           \
    }

static const struct setting settings_table[] = {
    SETTING(store, parse_folder, "an absolute path", false),
    /* A user's own file must be able to trust fewer than the system's does. */
    SETTING(runs_from, parse_text, "all, or a list of users and @groups", false, LIST_OF_ONE_FILE),
    SETTING(max_store_size, parse_size, "a size such as 500M or 2G", false),
    SETTING(skip, parse_text, "yes, no, or a list of shell patterns", true, LIST_OF_ALL_FILES),
    SETTING(repository, parse_text, "", true),
    SETTING(keyring, parse_text, "", true),
    SETTING(min_match, parse_share, "a share such as 0.7 or 70%", true),
    SETTING(require_match, parse_share, "a share such as 0.7 or 70%", true),
    SETTING(min_runs, parse_count, "a whole number", true),
    SETTING(max_instrumented_days, parse_count, "a whole number", true),
    SETTING(counters, parse_counters, "auto, atomic or single", true),
    SETTING(one_in, parse_one_in, "a whole number from 1 to 4294967295", true),
    SETTING(restart, parse_text, "", true),
    SETTING(training_budget, parse_share, "a share such as 0.05 or 5%", false),
    SETTING(full_counters, parse_switch, "yes or no", true),
    SETTING(save_on_signal, parse_switch, "yes or no", true),
    SETTING(train_on_tests, parse_switch, "yes or no", true),
    SETTING(effort, parse_effort, EFFORT_NAMES, true),
    SETTING(interposition, parse_switch, "yes or no", true),
    SETTING(bench, parse_text, "", true),
    SETTING(trace_level, parse_trace_level, TRACE_LEVEL_NAMES, true),
    SETTING(traces_kept, parse_count, "a whole number", true),
};

const struct setting *setting_find(const char *name, prof_error *err)
{
    struct word word = word_of(name);
    for (char *hyphen; (hyphen = strchr(word.s, '-'));)
        *hyphen = '_';
    struct nearest nearest = {0};
    for (size_t i = 0; i < COUNT_OF(settings_table); i++) {
        if (str_eq(word.s, settings_table[i].name))
            return &settings_table[i];
        nearest_offer(&nearest, word.s, settings_table[i].name);
    }
    fail_invalid(err, "unknown key '%s'%s", name, nearest.hint);
    return NULL;
}

bool setting_apply(const struct setting *setting, const char *text, struct settings *settings)
{
    return setting->parse(text, (char *)settings + setting->offset);
}

char *setting_unquote(char *text)
{
    const size_t len = strlen(text);
    if (len < 2 || !strchr("\"'", text[0]) || text[len - 1] != text[0])
        return text;
    text[len - 1] = '\0';
    return text + 1;
}
