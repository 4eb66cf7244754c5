/* SPDX-License-Identifier: 0BSD */
/* The section that holds a twin. It is compiled for each link, with TWIN_FILE naming the twin. */
#include "format.h"

#ifndef TWIN_FILE
#define TWIN_FILE "/dev/null"
#endif
#define TEXT_OF(x) #x
#define TEXT(x) TEXT_OF(x)

/* The largest page size, since the picker maps the twin straight from its carrier's file. */
#ifdef __aarch64__
#define ALIGNMENT "65536"
#else
#define ALIGNMENT "4096"
#endif

// clang-format off
__asm__(".pushsection " TWIN_SECTION ", \"a\", %progbits\n"
        ".globl " TWIN_SYMBOL ", " TWIN_SYMBOL "_seal\n"
        ".hidden " TWIN_SYMBOL ", " TWIN_SYMBOL "_seal\n"
        ".balign " ALIGNMENT "\n"
        TWIN_SYMBOL ": .incbin \"" TWIN_FILE "\"\n"
        ".balign 8\n"
        TWIN_SYMBOL "_seal: .zero " TEXT(TWIN_SEAL_SIZE) "\n"
        ".popsection\n");
// clang-format on
