/* Whether a twin can stand in for its binary without a run being able to tell. */
#ifndef TWIN_FITNESS_H
#define TWIN_FITNESS_H

#include "base/error.h"
#include "picker/format.h"

/* Judges the twin alone. Fails with the reason, worded as in "it is linked statically". */
bool twin_is_fit(struct twin_elf twin, bool library, const char *backtrace_symbols,
                 prof_error *why);
/* Fails likewise unless it offers all that its carrier does, and needs no other library. */
bool twin_fits_carrier(struct twin_elf twin, struct twin_elf carrier, bool library,
                       prof_error *why);
/* Whether a program shows the marks of a daemon. */
bool twin_is_service(struct twin_elf twin);
/* The N of the newest glibc 2.N whose symbols it uses. */
uint32_t twin_needed_glibc(struct twin_elf twin);

#endif
