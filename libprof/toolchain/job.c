#include "toolchain/toolchain.h"

void job_source_clear(struct job_source *source)
{
    free(source->path);
    strv_free(&source->files);
    hazards_clear(&source->hazards);
}
