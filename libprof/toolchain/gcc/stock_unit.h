/* One .gcda file of a build without profctl, with what the files beside it tell of it. */
#ifndef TOOLCHAIN_GCC_STOCK_UNIT_H
#define TOOLCHAIN_GCC_STOCK_UNIT_H

#include "toolchain/exchange.h"

/* Zeroed is empty. */
struct stock_unit {
    unsigned major;
    struct source raw;   /* see gcda_decode */
    struct source names; /* its functions, by name, with their idents */
    char *dir;           /* absolute: where the compiler ran, as far as is known */
    char *file, *output; /* the source, and the .gcda file without its suffix, as seen from there */
};

/* Needs the .gcno file, or else the instrumented object. Messages do not name the .gcda file. */
bool stock_unit_read(const struct exchange_context *context, const char *path,
                     struct stock_unit *unit, prof_error *err);
void stock_unit_clear(struct stock_unit *unit);

#endif
