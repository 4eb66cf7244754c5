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
