/* Weighing counts. A count that is not zero never becomes zero. */
#ifndef PROFILE_SCALE_H
#define PROFILE_SCALE_H

#include "profile/profile.h"

/* `factor` is above zero. Where a shape has its graph, flow into each block still equals flow out.
 */
void profile_scale(struct profile *profile, double factor);
void shape_scale(struct shape *shape, double factor);
uint64_t count_scale(uint64_t count, double factor);

#endif
