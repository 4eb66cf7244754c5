#include "toolchain/hazards.h"

#include <ctype.h>
#include <string.h>

#include "base/path.h"

/* Each name costs a search of the whole text. */
enum { MAX_CALLEES = 200 };

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_name(const char *at)
{
    while (is_name_character(*at))
        at++;
    return at;
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t\n");
}

/* One character, or a whole literal. A quote with no partner on its line is a digit separator. */
static const char *skip_token(const char *start)
{
    if (*start != '"' && *start != '\'')
        return start + 1;
    const char *at = start + 1;
    while (*at && *at != *start && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at == *start ? at + 1 : start + 1;
}

/* From an opening bracket to just past its partner. */
static const char *skip_group(const char *at, char close)
{
    const char open = *at;
    for (size_t depth = 0; *at; at = skip_token(at)) {
        depth += *at == open;
        if (*at == close && !--depth)
            return at + 1;
    }
    return at;
}

/* The opening parenthesis of the next `name(` or `__name__(` from `at` on, or NULL. */
static const char *find_call(const char *text, const char *at, const char *name)
{
    for (; (at = strstr(at, name)); at++) {
        const char *start = at, *end = at + strlen(name);
        if (at - text >= 2 && str_starts(at - 2, "__") && str_starts(end, "__"))
            start -= 2, end += 2;
        if ((start == text || !is_name_character(start[-1])) && *skip_blanks(end) == '(')
            return skip_blanks(end);
    }
    return NULL;
}

/* What follows the opening quote of the next `name("`, or NULL. */
static const char *find_attribute(const char *text, const char *at, const char *name)
{
    while ((at = find_call(text, at, name)))
        if (*(at = skip_blanks(at + 1)) == '"')
            return at + 1;
    return NULL;
}

/* From a function's parameters to its body, if it has one: `(*f(void))(int) noexcept {`. */
static const char *find_body(const char *at)
{
    while (*at == '(' || *at == ')' || is_name_character(*at))
        at = skip_blanks(*at == '(' ? skip_group(at, ')') : at + 1);
    return *at == '{' ? at : NULL;
}

static void add_calls(const char *body, struct strv *callees)
{
    const char *at = body, *const end = body ? skip_group(body, '}') : NULL;
    while (at && at < end && callees->len < MAX_CALLEES) {
        const char *after = skip_name(at);
        if (after > at && *skip_blanks(after) == '(') {
            const struct path name = path_of("%.*s", (int)(after - at), at);
            if (!str_matches(name.s, "if for while switch return sizeof __builtin_*") &&
                !strv_has(callees, name.s))
                strv_add(callees, name.s);
        }
        at = after > at ? after : skip_token(at);
    }
}

/* `if (f(x)) {` looks like a definition too, which only adds names. */
static void add_callees(const char *text, const char *function, struct strv *callees)
{
    for (const char *at = text; (at = find_call(text, at, function));)
        add_calls(find_body(at), callees);
}

static bool has_versions(const char *text)
{
    for (const char *at = text; (at = find_attribute(text, at, "target"));)
        if (str_starts(at, "default\""))
            return true;
    return find_attribute(text, text, "target_clones") ||
           find_attribute(text, text, "target_version");
}

/* Reads the declaration around a keyword, as far as its parameters. */
static void add_if_bare_inline(const char *text, const char *at, struct strv *inlines)
{
    while (at > text && !strchr(";{}", at[-1]))
        at--;
    bool is_inline = false;
    while (*(at = skip_blanks(at)) && !strchr(";{=", *at)) {
        const char *after = skip_name(at);
        const struct path word = path_of("%.*s", (int)(after - at), at);
        if (str_matches(word.s, "static extern"))
            return;
        is_inline |= str_matches(word.s, "inline __inline __inline__");
        at = after > at ? skip_blanks(after) : *at == '(' ? skip_group(at, ')') : skip_token(at);
        if (is_inline && *word.s && *at == '(' && !str_starts(word.s, "__attribute")) {
            strv_add(inlines, word.s);
            return;
        }
    }
}

/* C++ defines an inline function wherever it is needed. */
static void find_inlines(const char *text, struct strv *inlines)
{
    if (strstr(text, "extern \"C"))
        return;
    /* Once for each statement or declaration, however many times it has the word. */
    for (const char *at = text; (at = strstr(at, "inline")); at += strcspn(at, ";{}"))
        add_if_bare_inline(text, at, inlines);
    strv_sort_unique(inlines);
}

bool hazards_find(const char *text, struct hazards *found)
{
    found->has_versions = has_versions(text);
    found->has_resolver = strstr(text, "gnu_indirect_function") != NULL;
    for (const char *at = text; (at = find_attribute(text, at, "ifunc"));) {
        found->has_resolver = true;
        if (skip_name(at) > at)
            add_callees(text, path_of("%.*s", (int)(skip_name(at) - at), at).s, &found->early);
    }
    for (size_t i = 0; i < found->early.len; i++)
        add_callees(text, found->early.at[i], &found->early);
    find_inlines(text, &found->inlines);
    return !found->early.failed && !found->inlines.failed;
}

void hazards_clear(struct hazards *hazards)
{
    strv_free(&hazards->early);
    strv_free(&hazards->inlines);
}
