/* SPDX-License-Identifier: 0BSD */
/*
 * The note that names the binary. It is compiled once, and each link gets a copy with the identity
 * filled in. Written in assembly, because C cannot express a distance between two symbols.
 */
#include "format.h"

#define TEXT_OF(x) #x
#define TEXT(x) TEXT_OF(x)
#define IDENTITY_SIZE 2596

_Static_assert(sizeof(struct hook_identity) == IDENTITY_SIZE, "the assembly below must follow");

/*
 * A static library may bring a core and a note of its own. profctl's links wrap the identity's
 * name, so that such a core gets the binary's note instead; the library's note is renamed back.
 */
// clang-format off
__asm__(".pushsection .note.profctl, \"a\", %note\n"
        ".balign 4\n"
        ".long 8, 4 + " TEXT(IDENTITY_SIZE) ", " TEXT(HOOK_NOTE_TYPE) "\n"
        ".asciz \"" HOOK_NOTE_OWNER "\"\n"
        ".hidden profctl_module_v1\n"
        ".long profctl_module_v1 - .\n"
        ".weak __wrap_profctl_identity_v1\n"
        ".hidden __wrap_profctl_identity_v1\n"
        "__wrap_profctl_identity_v1:\n"
        "1: .asciz \"" HOOK_BLANK_IDENTITY "\"\n"
        ".fill " TEXT(IDENTITY_SIZE) " - (. - 1b), 1, 0\n"
        ".popsection\n");
// clang-format on
