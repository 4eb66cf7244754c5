/* Growable arrays of any type. A zeroed VEC is empty. */
#ifndef BASE_VEC_H
#define BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t len, cap;                                                                           \
    }

/* These give the new, zeroed element, or NULL when memory is short. Elements may move. */
#define vec_insert(v, index)                                                                       \
    ((__typeof__((v)->at))vec_open_gap(&(v)->at, &(v)->len, &(v)->cap, sizeof *(v)->at, index))
#define vec_push(v) vec_insert(v, (v)->len)

/* Appends a copy of a value; false when memory is short. */
#define vec_add(v, ...) (vec_push(v) ? ((v)->at[(v)->len - 1] = (__VA_ARGS__), true) : false)

#define vec_each(item, v)                                                                          \
    for (__typeof__(*(v)->at) *item = (v)->at; item && item < (v)->at + (v)->len; item++)
#define vec_sort(v, compare)                                                                       \
    ((v)->len ? qsort((v)->at, (v)->len, sizeof *(v)->at, compare) : (void)0)
#define vec_free(v) (free((v)->at), (v)->at = NULL, (void)((v)->len = (v)->cap = 0))

/* Removes the elements for which `wanted`, an expression in `item`, is false. */
#define vec_filter(item, v, wanted)                                                                \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        vec_each (item, v)                                                                         \
            if (wanted)                                                                            \
                (v)->at[kept++] = *item;                                                           \
        (v)->len = kept;                                                                           \
    } while (0)

/* Sets `index` to the first below `len` at which `precedes`, an expression in it, is false. */
#define BISECT(index, len, precedes)                                                               \
    for (size_t low = 0, high = (len); (index) = low + (high - low) / 2, low < high;)              \
    (precedes) ? (low = (index) + 1) : (high = (index))

/* The element that the map `known` has for `key`; if none, a new copy of `*model`. As vec_push. */
#define vec_intern(v, known, key, ...)                                                             \
    ((__typeof__((v)->at))vec_find_or_copy(&(v)->at, &(v)->len, &(v)->cap, sizeof *(v)->at,        \
                                           map_put(known, key), __VA_ARGS__))

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

void *vec_open_gap(void *array_pointer, size_t *len, size_t *cap, size_t size, size_t index);
void *vec_find_or_copy(void *array_pointer, size_t *len, size_t *cap, size_t size, uint64_t *number,
                       const void *model);

#endif
