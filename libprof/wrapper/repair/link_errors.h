/* Reading a linker's errors, in English and with symbols not demangled. */
#ifndef WRAPPER_REPAIR_LINK_ERRORS_H
#define WRAPPER_REPAIR_LINK_ERRORS_H

#include "base/strv.h"

/* Adds the symbols that GNU ld, gold, lld or mold report as undefined, and sorts the list. */
void link_errors_undefined(const char *errors, struct strv *symbols);
/* Whether they report a mistake that no flag of profctl's can cause, such as a missing library. */
bool link_errors_are_ordinary(const char *errors);

#endif
