/* Clang's flags at each effort. */
#ifndef TOOLCHAIN_LLVM_TUNING_H
#define TOOLCHAIN_LLVM_TUNING_H

#include "toolchain/tuning.h"

extern const struct tuning clang_tuning;

#endif
