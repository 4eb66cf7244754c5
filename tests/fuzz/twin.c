/* Binaries, as the twin that they carry is looked for and checked. */
#include <stdlib.h>
#include <string.h>

#include "object/carried.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct carried_twin twin;
    if (!twin_find(data, len, &twin))
        return 0;
    twin_is_intact((struct twin_elf){data, len}, &twin);
    const Elf64_Dyn *run_path = twin_run_path(twin.image);
    if (strlen(twin_string(twin.image, run_path ? run_path->d_un.d_val : 1)) > twin.image.size)
        abort();
    return 0;
}
