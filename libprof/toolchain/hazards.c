#include "toolchain/hazards.h"

#include <ctype.h>
#include <string.h>

#include "base/path.h"

/* Each name costs a search of the whole text. */
enum { MAX_CALLEES = 200 };

/* A word, a literal or one other character. The last token of a text is empty. */
struct token {
    const char *at;
    size_t len;
};

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* A quote with no partner on its line is a digit separator. */
static struct token next(struct token previous)
{
    const char *at = previous.at + previous.len;
    while (*at == ' ' || *at == '\t' || *at == '\n')
        at++;
    const char *end = at;
    while (is_name_character(*end))
        end++;
    if (*at != '"' && *at != '\'')
        return (struct token){at, end > at ? (size_t)(end - at) : *at != '\0'};
    for (end++; *end && *end != *at && *end != '\n';)
        end += *end == '\\' && end[1] ? 2 : 1;
    return (struct token){at, *end == *at ? (size_t)(end + 1 - at) : 1};
}

static inline bool spells(struct token token, const char *text)
{
    return token.len == strlen(text) && memcmp(token.at, text, token.len) == 0;
}

/* Keywords and attributes may also be written __word or __word__. */
static struct token undecorated(struct token token)
{
    if (token.len <= 4 || token.at[0] != '_' || token.at[1] != '_')
        return token;
    return (struct token){token.at + 2,
                          token.len - (str_starts(token.at + token.len - 2, "__") ? 4 : 2)};
}

/* From an opening bracket to its partner. */
static struct token group_end(struct token token, char close)
{
    const char open = *token.at;
    for (size_t depth = 1; depth && token.len; depth -= *token.at == close) {
        token = next(token);
        depth += *token.at == open;
    }
    return token;
}

/* The string in `name("string"`, with its quotes; else an empty token. */
static struct token string_argument(struct token name)
{
    const struct token open = next(name), argument = next(open);
    return *open.at == '(' && *argument.at == '"' ? argument : (struct token){argument.at, 0};
}

/* Adds what a function's body calls, given its name in `(*f(void))(int) noexcept {`. */
static void add_calls(struct token token, struct strv *callees)
{
    while (*token.at == '(' || *token.at == ')' || is_name_character(*token.at))
        token = next(*token.at == '(' ? group_end(token, ')') : token);
    const char *const end = *token.at == '{' ? group_end(token, '}').at : token.at;
    for (; token.at < end && callees->len < MAX_CALLEES; token = next(token)) {
        if (!is_name_character(*token.at) || *next(token).at != '(')
            continue;
        const struct path name = path_of("%.*s", (int)token.len, token.at);
        if (!str_matches(name.s, "if for while switch return sizeof __builtin_*") &&
            !strv_has(callees, name.s))
            strv_add(callees, name.s);
    }
}

/* `if (f(x)) {` looks like a definition too, which only adds names. */
static void add_callees(const char *text, const char *function, struct strv *callees)
{
    for (struct token token = {text, 0}; (token = next(token)).len;)
        if (spells(token, function) && *next(token).at == '(')
            add_calls(token, callees);
}

/* Reads a declaration as far as its parameters. */
static void add_if_bare_inline(struct token token, struct strv *inlines)
{
    for (bool is_inline = false; !strchr(";{=", *token.at); token = next(token)) {
        if (spells(token, "static") || spells(token, "extern"))
            return;
        is_inline |= spells(undecorated(token), "inline");
        if (*token.at == '(') {
            token = group_end(token, ')');
        } else if (is_inline && is_name_character(*token.at) && *next(token).at == '(' &&
                   !spells(undecorated(token), "attribute")) {
            strv_add_len(inlines, token.at, token.len);
            return;
        }
    }
}

static void note_attribute(const char *text, struct token name, struct hazards *found)
{
    const struct token word = undecorated(name), argument = string_argument(name);
    if (argument.len < 2)
        return;
    found->has_versions |= spells(word, "target_clones") || spells(word, "target_version") ||
                           (spells(word, "target") && spells(argument, "\"default\""));
    found->has_named_section |= spells(word, "section");
    found->has_resolver |= spells(word, "ifunc");
    if (spells(word, "ifunc"))
        add_callees(text, path_of("%.*s", (int)argument.len - 2, argument.at + 1).s, &found->early);
}

/* These declarations begin their lines, and their words are no keywords anywhere else. */
static bool is_module_line(const char *text, struct token token)
{
    if (token.at > text && token.at[-1] != '\n')
        return false;
    if (*token.at == '#')
        return str_starts(token.at, "#pragma clang module");
    if (spells(token, "export"))
        token = next(token);
    return (spells(token, "module") || spells(token, "import")) &&
           (is_name_character(*next(token).at) || strchr(";:<\"", *next(token).at));
}

static bool holds(struct token literal, const char *text)
{
    return memmem(literal.at, literal.len, text, strlen(text));
}

/* libstdc++'s <iostream> has `asm(".globl NAME")`, which only asks for one of its symbols. */
static bool is_harmless_asm(struct token keyword)
{
    const struct token code = string_argument(keyword);
    return str_starts(code.at, "\".globl _ZSt") && !holds(code, "\\") && *next(code).at == ')';
}

/* Goes through the declarations of the file and its namespaces, and skips all other braces. */
static bool has_top_level_asm(const char *text)
{
    struct token previous = {";", 1};
    bool is_namespace = false;
    for (struct token token = {text, 0}; (token = next(token)).len; previous = token) {
        if (*token.at == '#') {
            token.len = strcspn(token.at, "\n");
        } else if (*token.at == '{' && !is_namespace && *previous.at != '"') {
            token = group_end(token, '}');
        } else if (spells(undecorated(token), "asm") && !is_harmless_asm(token) &&
                   (strchr(";{}#", *previous.at) || spells(previous, "__extension__"))) {
            return true;
        }
        is_namespace = spells(token, "namespace") || (is_namespace && !strchr(";{", *token.at));
    }
    return false;
}

bool hazards_find(const char *text, struct hazards *found)
{
    struct token previous = {text, 0}, start = next(previous); /* of a declaration or statement */
    bool in_asm = false, saw_inline = false, is_cxx = false;
    for (struct token token = start; token.len; previous = token, token = next(token)) {
        const struct token word = undecorated(token);
        if (*token.at == ';' || *token.at == '{' || *token.at == '}') {
            start = next(token);
            in_asm = saw_inline = false;
        } else if (*token.at == '(') {
            note_attribute(text, previous, found);
        } else if (*token.at == '"') {
            is_cxx |= spells(previous, "extern");
            found->has_resolver |= in_asm && holds(token, "gnu_indirect_function");
            found->reads_files |= in_asm && (holds(token, ".incbin") || holds(token, ".include"));
        } else if (!saw_inline && !is_cxx && spells(word, "inline")) {
            saw_inline = true;
            add_if_bare_inline(start, &found->inlines);
        }
        in_asm |= spells(word, "asm");
        found->uses_modules |= is_module_line(text, token);
    }
    found->has_top_level_asm = has_top_level_asm(text);
    for (size_t i = 0; i < found->early.len; i++)
        add_callees(text, found->early.at[i], &found->early);
    /* C++ defines an inline function wherever it is needed. */
    if (is_cxx)
        strv_free(&found->inlines);
    strv_sort_unique(&found->inlines);
    return !found->early.failed && !found->inlines.failed;
}

void hazards_clear(struct hazards *hazards)
{
    strv_free(&hazards->early);
    strv_free(&hazards->inlines);
}
