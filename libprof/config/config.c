#include "config/config.h"

#include <ctype.h>
#include <fnmatch.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/fs.h"
#include "base/vec.h"
#include "config/values.h"

enum { CONFIG_MAX_BYTES = 1 << 20 };

struct assignment {
    const struct setting *setting;
    char *glob; /* NULL among the defaults */
    char *value;
};

struct config {
    VEC(struct assignment) assignments;
};

/* inih limits the length of lines and sections, so it is shown their starts and we keep the rest.
 */
struct parser {
    struct config *config;
    const char *path;
    char *next_line;
    int line;
    const char *tail; /* of the current line */
    const char *glob; /* of the current section */
    bool failed;
    prof_error *err;
};

static char *trimmed(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static void drop_comment(char *line)
{
    char *at = line;
    while (*at && !(strchr("#;", *at) && (at == line || isspace((unsigned char)at[-1]))))
        at++;
    *at = '\0';
}

static bool reject(struct parser *parser)
{
    parser->failed = true;
    return fail_in(parser->err, path_of("%s:%d", parser->path, parser->line).s);
}

static bool enter_section(struct parser *parser, char *line)
{
    if (!str_ends(line, "]"))
        return fail_invalid(parser->err, "a section's name must end in ']'");
    line[strlen(line) - 1] = '\0';
    char *name = trimmed(line + 1);
    const size_t word = strcspn(name, " \t");
    parser->glob = NULL;
    if (word == strlen("package") && strncasecmp(name, "package", word) == 0 && name[word]) {
        parser->glob = setting_unquote(trimmed(name + word));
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
    struct parser *parser = context;
    char *line = parser->next_line;
    if (!line || parser->failed)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    parser->next_line = !*end ? NULL : end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    parser->line++;
    drop_comment(line);
    line = trimmed(line);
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

static bool assign(struct parser *parser, const char *name, const char *head)
{
    const struct setting *setting = setting_find(name);
    if (!setting)
        return fail_invalid(parser->err, "unknown key '%s'", name);
    if (parser->glob && !setting->per_package)
        return fail_invalid(parser->err, "%s cannot be set for one package", setting->name);
    struct assignment *assignment = vec_push(&parser->config->assignments);
    char *value;
    if (!assignment || asprintf(&value, "%s%s", head, parser->tail) < 0)
        return fail_memory(parser->err);
    *assignment = (struct assignment){setting, parser->glob ? strdup(parser->glob) : NULL,
                                      strdup(setting_unquote(trimmed(value)))};
    free(value);
    if (!assignment->value || (parser->glob && !assignment->glob))
        return fail_memory(parser->err);
    struct settings trial;
    return setting_apply(setting, assignment->value, &trial) ||
           fail_invalid(parser->err, "%s must be %s, not '%s'", setting->name, setting->expected,
                        assignment->value);
}

static int on_assignment(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    return assign(context, name, value ? value : "") || reject(context);
}

static bool parse(struct config *config, const char *path, struct buf *text, prof_error *err)
{
    if (memchr(text->data, 0, text->len))
        return fail_invalid(err, "%s: not text in UTF-8; was it saved as UTF-16?", path);
    struct parser parser = {config, path, text->data, .err = err};
    if (str_starts(text->data, "\xef\xbb\xbf"))
        parser.next_line += 3;
    const int bad_line = ini_parse_stream(next_line, &parser, on_assignment, &parser);
    if (bad_line > 0 && (!parser.failed || bad_line < parser.line))
        return fail_invalid(err, "%s:%d: expected KEY = VALUE", path, bad_line);
    return !parser.failed && (bad_line == 0 || fail_memory(err));
}

static bool load_file(struct config *config, const char *path, prof_error *err)
{
    struct buf text = {0};
    const bool ok = fs_read(path, CONFIG_MAX_BYTES, &text, err) && parse(config, path, &text, err);
    buf_free(&text);
    return ok;
}

struct config *config_load(prof_error *err)
{
    struct config *config = calloc(1, sizeof *config);
    const char *only = getenv("PROFCTL_CONFIG"), *system = "/etc/profctl.conf";
    const struct path user = path_in_home("XDG_CONFIG_HOME", ".config", "profctl.conf");
    bool ok = config || fail_memory(err);
    if (ok && only && *only)
        ok = load_file(config, only, err);
    else if (ok)
        ok = (!fs_exists(system) || load_file(config, system, err)) &&
             (!fs_exists(user.s) || load_file(config, user.s, err));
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
        free(assignment->value);
    }
    vec_free(&config->assignments);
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
        if (!assignment->glob)
            setting_apply(assignment->setting, assignment->value, &settings);
    vec_each (assignment, &config->assignments)
        if (assignment->glob && package && names_package(assignment->glob, package))
            setting_apply(assignment->setting, assignment->value, &settings);
    return settings;
}
