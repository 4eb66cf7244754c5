/* A tree of named weights, for a page's flame graph. */
#ifndef REPORT_FLAME_H
#define REPORT_FLAME_H

#include "base/buf.h"
#include "base/hash.h"
#include "base/vec.h"
#include "report/json.h"

enum { FLAME_ROOT };

struct flame_node {
    uint32_t parent, name;
    double self;
};

/* Zeroed holds only the root. Failure is sticky. */
struct flame {
    VEC(struct flame_node) nodes; /* node N is at N - 1 */
    struct buf names;
    struct map name_numbers, children;
    bool failed;
};

/* The child of `parent` with this name, which is added if it is new. */
uint32_t flame_child(struct flame *flame, uint32_t parent, const char *name);
/* Adds to a node's own weight; its width is that and its children's widths. */
void flame_add(struct flame *flame, uint32_t node, double self);
void flame_free(struct flame *flame);

/* The members "names" and "nodes", as flame.js reads them. */
void flame_write_json(const struct flame *flame, struct json *json);

#endif
