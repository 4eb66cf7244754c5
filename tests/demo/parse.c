#include <string.h>

#include "pattern.h"

enum { MAX_PATTERN = 256, MAX_NODES = 4 * MAX_PATTERN + 2 };

/* Part of a graph, which is left through the `next` of its last node. */
struct piece {
    struct node *first, *last;
    bool may_be_empty;
};

static struct node nodes[MAX_NODES];
static size_t used;
static const char *at;
static bool malformed;

static struct piece piece_of(enum node_kind kind)
{
    struct node *node = &nodes[used++];
    *node = (struct node){.kind = kind};
    return (struct piece){node, node, kind != NODE_BYTES};
}

static void parse_class(bool *bytes)
{
    const bool negated = *at == '^';
    for (at += negated; *at && *at != ']'; at++) {
        const unsigned char low = (unsigned char)*at;
        at += at[1] == '-' && at[2] && at[2] != ']' ? 2 : 0;
        for (unsigned byte = low; byte <= (unsigned char)*at; byte++)
            bytes[byte] = true;
    }
    malformed |= *at != ']';
    at += *at == ']';
    for (unsigned byte = 1; negated && byte < 256; byte++)
        bytes[byte] = !bytes[byte];
}

static struct piece parse_choice(void);

static struct piece parse_atom(void)
{
    const char first = *at++;
    if (first == '^' || first == '$')
        return piece_of(first == '^' ? NODE_LINE_START : NODE_LINE_END);
    if (first == '(') {
        const struct piece group = parse_choice();
        malformed |= *at != ')';
        at += *at == ')';
        return group;
    }
    const struct piece atom = piece_of(NODE_BYTES);
    if (first == '[')
        parse_class(atom.first->bytes);
    else if (first == '.')
        memset(atom.first->bytes + 1, true, 255);
    else
        atom.first->bytes[(unsigned char)(first == '\\' && *at ? *at++ : first)] = true;
    return atom;
}

static struct piece parse_repeat(void)
{
    const struct piece atom = parse_atom();
    if (!*at || !strchr("*+?", *at))
        return atom;
    const char how = *at++;
    malformed |= how != '?' && atom.may_be_empty; /* it would loop for ever */
    struct node *fork = piece_of(NODE_FORK).first, *join = piece_of(NODE_JOIN).first;
    fork->next = atom.first;
    fork->other = join;
    atom.last->next = how == '?' ? join : fork;
    return (struct piece){how == '+' ? atom.first : fork, join, how != '+'};
}

static struct piece parse_choice(void)
{
    struct piece row = piece_of(NODE_JOIN);
    while (*at && *at != '|' && *at != ')') {
        const struct piece next = parse_repeat();
        row.last->next = next.first;
        row = (struct piece){row.first, next.last, row.may_be_empty && next.may_be_empty};
    }
    if (*at != '|')
        return row;
    at++;
    const struct piece rest = parse_choice();
    struct node *fork = piece_of(NODE_FORK).first, *join = piece_of(NODE_JOIN).first;
    fork->next = row.first;
    fork->other = rest.first;
    row.last->next = rest.last->next = join;
    return (struct piece){fork, join, row.may_be_empty || rest.may_be_empty};
}

const struct node *pattern_parse(const char *text)
{
    if (strlen(text) > MAX_PATTERN)
        return NULL;
    used = 0;
    at = text;
    malformed = false;
    const struct piece whole = parse_choice();
    whole.last->next = piece_of(NODE_ACCEPT).first;
    return malformed || *at ? NULL : whole.first;
}
