#include "package/required_match.h"

#include <math.h>

/* Of a double's rounding. */
#define SLACK 1e-9

double match_percent(double share)
{
    return floor((fmax(share, 0) + SLACK) * 1000) / 10;
}

bool match_check_required(const struct store *store, const char *package, double share,
                          prof_error *err)
{
    const double required = config_settings(store->config, package).require_match;
    if (fmax(share, 0) + SLACK >= required)
        return true;
    return fail(err,
                "%s: the build fails, since %.1f%% of its profile applied and require_match is "
                "%g%%; train it again, or lower that setting",
                package, match_percent(share), 100 * required);
}
