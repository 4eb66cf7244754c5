#include "config/config.h"

#include <ctype.h>
#include <fnmatch.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/vec.h"
#include "config/blanks.h"
#include "config/values.h"

enum { CONFIG_MAX_BYTES = 1 << 20 };

struct assignment {
    const struct setting *setting; /* NULL once a later line has taken over its list */
    char *glob;                    /* NULL among the defaults */
    struct buf value;
};

struct config {
    VEC(struct assignment) assignments;
    struct map lists; /* by list_key: 1 + the index of the assignment that holds the list so far */
    enum effort effort; /* from the environment */
};

/* inih limits the length of lines and sections, so it sees their starts and we keep the rest. */
struct config_parser {
    struct config *config;
    const char *path;
    char *next_line;
    int line;
    const char *tail; /* of the current line */
    const char *glob; /* of the current section */
    bool failed;
    prof_error *err;
};

static void drop_comment(char *line)
{
    for (char *at = line; *at; at++) {
        char *next = at + blank_len(at);
        if ((next > at || at == line) && strchr("#;", *next)) {
            *next = '\0';
            return;
        }
    }
}

static bool reject(struct config_parser *parser)
{
    parser->failed = true;
    return fail_in(parser->err, path_of("%s:%d", parser->path, parser->line).s);
}

static bool enter_section(struct config_parser *parser, char *line)
{
    if (!str_ends(line, "]"))
        return fail_invalid(parser->err, "a section's name must end in ']'");
    line[strlen(line) - 1] = '\0';
    char *name = blanks_trim(line + 1);
    const size_t word = strlen("package");
    parser->glob = NULL;
    if (strncasecmp(name, "package", word) == 0 && blank_len(name + word)) {
        parser->glob = setting_unquote(blanks_trim(name + word));
        return true;
    }
    static const char *const general[] = {"profctl", "defaults", "default", "global", "general"};
    for (size_t i = 0; i < COUNT_OF(general); i++)
        if (strcasecmp(name, general[i]) == 0)
            return true;
    return fail_invalid(parser->err, "unknown section [%s]; use [defaults] or [package GLOB]",
                        name);
}

static char *next_line(char *out, int size, void *context)
{
    struct config_parser *parser = context;
    char *line = parser->next_line;
    if (!line || parser->failed)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    parser->next_line = !*end ? NULL : end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    parser->line++;
    drop_comment(line);
    line = blanks_trim(line);
    size_t len = strnlen(line, (size_t)size / 2);
    if (*line == '[') {
        len = 0;
        if (!enter_section(parser, line))
            reject(parser);
    }
    while (len && isspace((unsigned char)line[len - 1]))
        len--;
    parser->tail = line + len;
    snprintf(out, (size_t)size, "%.*s\n", (int)len, line);
    return out;
}

static uint64_t list_key(const struct config_parser *parser, const struct setting *setting)
{
    const uint64_t key = hash_and_str(hash_str(setting->name), parser->glob ? parser->glob : "");
    return setting->list == LIST_OF_ONE_FILE ? hash_and_str(key, parser->path) : key;
}

/* In place of a list of packages there can be a yes or no, which stands alone. */
static const char *switch_word(const struct setting *setting, const char *text)
{
    return setting->list && setting->per_package ? setting_switch_word(text) : NULL;
}

/* Moves the items of earlier lines into the newest assignment. */
static bool continue_list(struct config_parser *parser, struct assignment *newest)
{
    struct config *config = parser->config;
    uint64_t *holder = map_put(&config->lists, list_key(parser, newest->setting));
    if (!holder)
        return false;
    struct assignment *earlier = *holder ? &config->assignments.at[*holder - 1] : NULL;
    if (earlier && !switch_word(newest->setting, buf_str(&earlier->value))) {
        newest->value = earlier->value;
        earlier->value = (struct buf){0};
        earlier->setting = NULL;
    }
    *holder = config->assignments.len;
    return true;
}

static bool set_value(struct config_parser *parser, struct assignment *assignment, const char *text)
{
    const struct setting *setting = assignment->setting;
    struct buf *value = &assignment->value;
    const char *yes_or_no = switch_word(setting, text);
    struct settings trial;
    bool valid = true;
    if (setting->list && !continue_list(parser, assignment))
        return fail_memory(parser->err);
    if (setting->list && *text && !yes_or_no) {
        valid = list_append(value, text);
    } else {
        buf_clear(value);
        buf_add_str(value, yes_or_no ? yes_or_no : text);
    }
    if (value->failed)
        return fail_memory(parser->err);
    if (!valid || !setting_apply(setting, buf_str(value), &trial))
        return fail_invalid(parser->err, "%s must be %s, not '%s'", setting->name,
                            setting->expected, text);
    return true;
}

static bool assign(struct config_parser *parser, const char *name, const char *head)
{
    const struct setting *setting = setting_find(name, parser->err);
    if (!setting)
        return false;
    if (parser->glob && !setting->per_package)
        return fail_invalid(parser->err, "%s cannot be set for one package", setting->name);
    struct assignment *assignment = vec_push(&parser->config->assignments);
    if (!assignment)
        return fail_memory(parser->err);
    *assignment = (struct assignment){setting, .glob = parser->glob ? strdup(parser->glob) : NULL};
    char *text;
    if ((parser->glob && !assignment->glob) || asprintf(&text, "%s%s", head, parser->tail) < 0)
        return fail_memory(parser->err);
    const bool ok = set_value(parser, assignment, setting_unquote(blanks_trim(text)));
    free(text);
    return ok;
}

static int on_assignment(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    return assign(context, name, value ? value : "") || reject(context);
}

static bool parse(struct config *config, const char *path, struct buf *text, prof_error *err)
{
    if (memchr(buf_str(text), 0, text->len))
        return fail_invalid(err, "%s: not text in UTF-8; was it saved as UTF-16?", path);
    struct config_parser parser = {config, path, text->data, .err = err};
    const int bad_line = ini_parse_stream(next_line, &parser, on_assignment, &parser);
    if (bad_line > 0 && (!parser.failed || bad_line < parser.line))
        return fail_invalid(err, "%s:%d: expected KEY = VALUE", path, bad_line);
    return !parser.failed && (bad_line == 0 || fail_memory(err));
}

static bool load_file(struct config *config, const char *path, prof_error *err)
{
    struct buf text = {0};
    bool ok = fs_read(path, CONFIG_MAX_BYTES, &text, err);
    if (ok)
        ok = parse(config, path, &text, err);
    buf_free(&text);
    return ok;
}

static bool load_files(struct config *config, prof_error *err)
{
    const char *only = getenv("PROFCTL_CONFIG"), *system = "/etc/profctl.conf";
    if (only && *only)
        return load_file(config, only, err);
    if (fs_exists(system) && !load_file(config, system, err))
        return false;
    const struct path user = path_in_home("XDG_CONFIG_HOME", ".config", "profctl.conf");
    return !fs_exists(user.s) || load_file(config, user.s, err);
}

static bool load_environment(struct config *config, prof_error *err)
{
    const char *const effort = getenv(EFFORT_VARIABLE);
    if (!effort || !*effort)
        return true;
    config->effort = effort_named(effort);
    return config->effort != EFFORT_NONE ||
           fail_invalid(err, EFFORT_VARIABLE " must be " EFFORT_NAMES ", not '%s'", effort);
}

struct config *config_load(prof_error *err)
{
    struct config *config = calloc(1, sizeof *config);
    bool ok = config ? load_files(config, err) : fail_memory(err);
    if (ok)
        ok = load_environment(config, err);
    if (ok)
        return config;
    config_free(config);
    return NULL;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    vec_each (assignment, &config->assignments) {
        free(assignment->glob);
        buf_free(&assignment->value);
    }
    vec_free(&config->assignments);
    map_free(&config->lists);
    free(config);
}

/* A Portage package is named with its slot, which a pattern may leave out. */
static bool names_package(const char *glob, const char *package)
{
    return fnmatch(glob, package, 0) == 0 ||
           fnmatch(glob, path_of("%.*s", (int)strcspn(package, ":"), package).s, 0) == 0;
}

struct settings config_settings(const struct config *config, const char *package)
{
    struct settings settings = setting_defaults;
    vec_each (assignment, &config->assignments)
        if (assignment->setting && !assignment->glob)
            setting_apply(assignment->setting, buf_str(&assignment->value), &settings);
    vec_each (assignment, &config->assignments)
        if (assignment->setting && assignment->glob && package &&
            names_package(assignment->glob, package))
            setting_apply(assignment->setting, buf_str(&assignment->value), &settings);
    if (config->effort != EFFORT_NONE)
        settings.effort = config->effort;
    return settings;
}
