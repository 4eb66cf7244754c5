/* The ELF note that says whose an instrumented binary is. */
#ifndef OBJECT_NOTE_H
#define OBJECT_NOTE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "runtime/format.h"

struct binary_note {
    uint64_t id;
    uint64_t package;
    char package_name[HOOK_NAME_SIZE];
    char name[HOOK_NAME_SIZE]; /* the base name at the time of linking */
    char store[HOOK_STORE_SIZE];
    char family[HOOK_FAMILY_SIZE];
};

/* PROF_ERROR_NOT_FOUND for any readable file without a note, ELF or not. Stripping keeps it. */
bool note_read(const char *path, struct binary_note *note, prof_error *err);
bool note_parse(const void *data, size_t len, struct binary_note *note, prof_error *err);

#endif
