/* The date by which training is timed. PROFCTL_NOW replaces it, so that weeks can be rehearsed. */
#ifndef BASE_DATE_H
#define BASE_DATE_H

#include <stdint.h>

enum { SECONDS_A_DAY = 24 * 60 * 60 };

/* Seconds since the epoch. */
uint64_t clock_date(void);
/* Whole days since the epoch, in UTC. */
uint64_t clock_day(void);

#endif
