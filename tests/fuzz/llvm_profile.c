/* Importing .profraw and .profdata files, and writing what they held for llvm-profdata. */
#include "toolchain/llvm/counts.h"
#include "toolchain/llvm/exchange.h"
#include "toolchain/llvm/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    struct profile first = {0}, second = {0};
    struct llvm_text text = {0};
    if (llvm_import(data, len, &second, "/", &first, NULL)) {
        llvm_import(data, len, &first, "/", &second, NULL);
        llvm_text_add_target(&text, &(struct llvm_naming){.separator = ';'}, first.targets.at);
    }
    struct buf copy = {0};
    buf_add(&copy, data, len);
    llvm_profdata_copy_summary(&copy, data, len, NULL);
    buf_free(&copy);
    llvm_text_free(&text);
    profile_clear(&first);
    profile_clear(&second);
    return 0;
}
