/* The options of GCC's and Clang's drivers, as far as profctl must tell them apart. */
#ifndef TOOLCHAIN_CC_OPTIONS_H
#define TOOLCHAIN_CC_OPTIONS_H

#include "base/strv.h"

enum option_traits {
    VALUE = 1 << 0,    /* the next argument belongs to it */
    NEUTRAL = 1 << 1,  /* changes no function's shape, except through the preprocessed text */
    DROPPED = 1 << 2,  /* a further compile of the source must not have it */
    ABI = 1 << 3,      /* chooses the target or its headers */
    NO_BUILD = 1 << 4, /* the call makes no object */
    OWN_PROFILE = 1 << 5,
    UNTOUCHED = 1 << 6, /* instrumented code could not run, or our flags could not apply */
    OBJECT = 1 << 7,    /* dropped, but a further compile to an equal object needs it */
};

/* An unknown option has none, and so is taken to change the generated code: the safe guess. */
unsigned option_traits(const char *option);

/* Replaces the list with an equivalent one in which long options have their short spellings. */
void options_shorten(struct strv *args);

#endif
