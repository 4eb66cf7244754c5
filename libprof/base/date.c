#include "base/date.h"

#include <stdlib.h>
#include <time.h>

#include "base/strv.h"

uint64_t clock_date(void)
{
    const char *given = getenv("PROFCTL_NOW");
    uint64_t seconds;
    return given && str_to_u64(given, 10, &seconds) ? seconds : (uint64_t)time(NULL);
}

uint64_t clock_day(void)
{
    return clock_date() / SECONDS_A_DAY;
}
