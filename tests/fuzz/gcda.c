/* GCC's own files: .gcda and .gcno. */
#include "profile/graph.h"
#include "toolchain/gcc/gcda_read.h"
#include "toolchain/gcc/notes.h"

static void read_notes(const uint8_t *data, size_t len)
{
    struct source names = {0};
    const char *dir, *file;
    if (!gcc_notes_locate(data, len, "main", &dir, &file, NULL))
        return;
    if (!gcc_notes_decode(data, len, file, "main", &names, NULL)) {
        source_clear(&names);
        return;
    }
    vec_each (function, &names.functions) {
        struct graph graph;
        if (graph_of_shape(function->shapes.at, &graph))
            free(graph_solve(&graph, NULL));
        graph_clear(&graph);
    }
    source_clear(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct source raw = {0};
    unsigned major;
    gcda_decode(data, len, &major, &raw, NULL);
    source_clear(&raw);
    read_notes(data, len);
    return 0;
}
