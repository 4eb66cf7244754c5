/* Turns collected addresses into functions and lines. */
#ifndef SAMPLE_NAMING_H
#define SAMPLE_NAMING_H

#include "sample/collector.h"

/*
 * Adds the collector's stacks to the recording, and its fatal stack to `crash` unless that is NULL.
 * Closes the modules. False when memory is short.
 */
bool name_stacks(struct collector *collector, struct recording *recording, struct crash *crash);

#endif
