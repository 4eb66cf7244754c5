/* Clang's objects, bitcode and binaries, as their functions are listed and marked. */
#include "toolchain/llvm/object.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    const struct llvm_marks marks = {(unsigned)(len % LLVM_LAYOUTS), 1, 2};
    struct llvm_listing listing = {0};
    struct source source = {0};
    struct buf file = {0};
    buf_add(&file, data, len);
    if (llvm_object_mark(&file, &marks, &listing, NULL))
        llvm_listing_add(&listing, "a.c", marks.unit, &source, NULL);
    buf_clear(&file);
    buf_add(&file, data, len);
    llvm_binary_mark(&file, &marks, NULL, NULL);
    buf_free(&file);
    source_clear(&source);
    llvm_listing_clear(&listing);
    return 0;
}
