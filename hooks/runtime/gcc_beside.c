/* SPDX-License-Identifier: 0BSD */
/* For a link in which the package has profiled objects of its own: libgcov keeps those. */
#include "gcc.h"

void __real___gcov_init(void *unit);

HIDDEN void __wrap___gcov_init(void *unit)
{
    if (!profctl_gcc_adopt(unit))
        __real___gcov_init(unit);
}
