/* LLVM knows a function by the first eight bytes of its name's MD5 digest. */
#ifndef TOOLCHAIN_LLVM_MD5_H
#define TOOLCHAIN_LLVM_MD5_H

#include <stddef.h>
#include <stdint.h>

uint64_t llvm_name_hash(const char *name, size_t len);

#endif
