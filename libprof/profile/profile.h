/*
 * The one model of a profile: target → source → function → shape → counters.
 * Every level is sorted by its key, so equal profiles are laid out, and written, alike.
 * Adding to a level moves its elements: pointers last until then.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

/* Stored in files: append only. */
enum counter_kind {
    COUNTER_EDGE,
    COUNTER_INTERVAL,
    COUNTER_POW2,
    COUNTER_VALUE, /* one counter a site, its total, beside a list of sampled values */
    COUNTER_CALL,  /* the same, and the values are call targets: see function_target_key */
    COUNTER_AVERAGE,
    COUNTER_ADDRESS_BITS, /* merges by bitwise or */
    COUNTER_FIRST_RUN,    /* merges to the smallest that is not zero */
    COUNTER_CONDITION,    /* bitwise or */
    COUNTER_PATH,         /* bitwise or */
    COUNTER_VTABLE,       /* a site, as COUNTER_VALUE */
    COUNTER_KINDS
};

enum { SHAPE_MAX_COUNTERS = 1 << 22 };

/* What must be equal for two sets of counters to be added. */
struct shape_key {
    uint64_t checksum;     /* the compiler's, of the control flow */
    uint32_t graph_digest; /* tells apart graphs that count different edges; 0 if unknown */
    uint32_t sizes[COUNTER_KINDS];
};

struct value_count {
    uint32_t slot; /* the site's index in shape.counters */
    uint64_t value, count;
};

struct shape {
    struct shape_key key;
    uint64_t *counters;             /* kind after kind; NULL stands for all zero */
    VEC(struct value_count) values; /* by slot, then value */
    uint8_t *graph;                 /* see graph.h; may be absent */
    size_t graph_len;
    VEC(uint64_t) contexts; /* the variants in which the function has this shape */
};

enum function_flags {
    FUNCTION_SHARED = 1,   /* inline or a template: other sources may hold the copy that ran */
    FUNCTION_UNLISTED = 2, /* the compiler counts it, but describes no graph for it */
};

struct function {
    uint64_t key; /* hash_str of the linkage name */
    char *name;   /* "" in a raw profile, whose keys are the compiler's identifiers */
    char *scope;  /* for a static function the base name of the file that defines it, else NULL */
    unsigned flags;
    uint32_t
        position;   /* the compiler's checksum of where it is defined, or 0; only exports use it */
    uint64_t ident; /* the compiler's identifier; only build records keep it */
    VEC(struct shape) shapes;
};

/* One way in which a source has been compiled. */
struct variant {
    uint64_t context; /* preprocessed text, code-generation flags and compiler version */
    /* How the source and its output were spelled, with no absolute path; see record/spelling.h. */
    char *spelling, *output;
};

struct source {
    uint64_t key;
    char *path;
    uint64_t runs, sum_max;
    VEC(struct variant) variants;
    VEC(struct function) functions;
};

struct target {
    char *name; /* FAMILY-MAJOR-ABI, such as gcc-12-x86_64-linux-gnu */
    VEC(struct source) sources;
};

/* A run file or a store whose runs a profile holds. */
struct origin {
    uint64_t id;
    uint64_t sequence; /* grows whenever the origin gains data */
    uint64_t runs;
    uint64_t binary; /* the ID of a run file's binary; 0 for a store */
};

/* Zeroed is empty. */
struct profile {
    VEC(struct target) targets;
    VEC(struct origin) origins;
    uint32_t epoch; /* how many times the package's counts had been halved when this was stored */
};

void profile_clear(struct profile *profile);

/* Each _put finds or adds, and gives NULL when memory is short. Each _find gives NULL if absent. */
struct target *target_put(struct profile *profile, const char *name);
struct target *target_find(const struct profile *profile, const char *name);
struct source *source_put(struct target *target, uint64_t key, const char *path);
struct source *source_find(const struct target *target, uint64_t key);
bool variant_put(struct source *source, uint64_t context, const char *spelling, const char *output);
const struct variant *variant_find(const struct source *source, uint64_t context);
struct function *function_put(struct source *source, uint64_t key, const char *name);
struct function *function_find(const struct source *source, uint64_t key);
struct shape *shape_put(struct function *function, const struct shape_key *key);
struct shape *shape_find(const struct function *function, const struct shape_key *key);
struct origin *origin_put(struct profile *profile, uint64_t id);
struct origin *origin_find(const struct profile *profile, uint64_t id);

/* These merge attributes, so that the result does not depend on the order of calls. */
bool function_describe(struct function *function, const char *scope, unsigned flags);
void function_place(struct function *function, uint32_t position);
/* How COUNTER_CALL values name the function. Static ones are told apart by their source. */
uint64_t function_target_key(const struct source *source, const struct function *function);
/* The sum and the largest of the edge counters, over all shapes. */
uint64_t function_total(const struct function *function);
uint64_t function_max(const struct function *function);
uint64_t source_total(const struct source *source);
uint64_t profile_total(const struct profile *profile);
/* Of all its origins. */
uint64_t profile_runs(const struct profile *profile);

/* The index of a kind's first counter; with COUNTER_KINDS, the number of counters. */
size_t shape_offset(const struct shape_key *key, enum counter_kind kind);
/* The kind of the counter at that index; COUNTER_KINDS past the last. */
enum counter_kind shape_kind_at(const struct shape_key *key, uint64_t slot);
int shape_key_order(const struct shape_key *a, const struct shape_key *b);
bool counter_is_site(enum counter_kind kind);
/* Whether the kind holds counts, which add up and can be scaled. */
bool counter_is_count(enum counter_kind kind);
/* Merges one counter by its kind's rule; `slot` indexes shape.counters. */
bool shape_add_counter(struct shape *shape, enum counter_kind kind, size_t slot, uint64_t value);
/* Adds to a site's list, but not to its total. */
bool shape_add_value(struct shape *shape, uint32_t slot, uint64_t value, uint64_t count);
bool shape_add_context(struct shape *shape, uint64_t context);
bool shape_has_context(const struct shape *shape, uint64_t context);
/* Keeps the graph that is there already, if any. */
bool shape_set_graph(struct shape *shape, const void *graph, size_t len);
uint64_t shape_total(const struct shape *shape);

void shape_clear(struct shape *shape);
void function_clear(struct function *function);
void source_clear(struct source *source);
void variant_clear(struct variant *variant);

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

#endif
