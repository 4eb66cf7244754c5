#include "base/vec.h"

#include <string.h>

void *vec_open_gap(void *array_pointer, size_t *len, size_t *cap, size_t size, size_t index)
{
    char *array;
    memcpy(&array, array_pointer, sizeof array);
    if (*len == *cap) {
        const size_t wanted = *cap + *cap / 2 + 1;
        array = reallocarray(array, wanted, size);
        if (!array)
            return NULL;
        memcpy(array_pointer, &array, sizeof array);
        *cap = wanted;
    }
    char *gap = array + index * size;
    memmove(gap + size, gap, (*len - index) * size);
    ++*len;
    return memset(gap, 0, size);
}

/* `*number` is the element's index plus one, or 0 for none yet. */
void *vec_find_or_copy(void *array_pointer, size_t *len, size_t *cap, size_t size, uint64_t *number,
                       const void *model)
{
    char *element = NULL;
    if (number && *number) {
        memcpy(&element, array_pointer, sizeof element);
        element += (*number - 1) * size;
    } else if (number && (element = vec_open_gap(array_pointer, len, cap, size, *len))) {
        memcpy(element, model, size);
        *number = *len;
    }
    return element;
}
