/*
 * GCC's headers include <gmp.h>, which not every installation brings along. The plugin does no
 * arithmetic, so these declarations stand in where the real header is missing.
 */
#ifndef PROFCTL_GMP_STAND_IN_H
#define PROFCTL_GMP_STAND_IN_H

typedef struct gmp_stand_in {
    int allocated, size;
    void *limbs;
} mpz_t[1], *mpz_ptr;
typedef const struct gmp_stand_in *mpz_srcptr;

void mpz_init(mpz_ptr);
void mpz_clear(mpz_ptr);

#endif
