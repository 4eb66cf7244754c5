/* What the writer and the reader of bundles agree on. */
#ifndef BUNDLE_LAYOUT_H
#define BUNDLE_LAYOUT_H

#include <inttypes.h>

#define BUNDLE_SIGNATURE "profctl-bundle"
#define BUNDLE_MANIFEST "manifest"
#define BUNDLE_PROFILE "profile"
#define BUNDLE_RUN "runs/%016" PRIx64 ".prof"

enum { BUNDLE_VERSION = 1 };

/* Weights are stored as whole numbers, which no locale reads differently. */
#define BUNDLE_WEIGHT_UNIT 1e9

#endif
