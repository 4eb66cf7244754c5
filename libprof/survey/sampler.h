/* Samples every CPU at a low rate, and tells which file's code each sample fell in. */
#ifndef SURVEY_SAMPLER_H
#define SURVEY_SAMPLER_H

#include "plan/usage.h"

/* A prime, so that it keeps step with no timer. */
enum { SAMPLER_HZ = 19 };

struct sampler;

/* Starts sampling. NULL, with the cause, if the kernel refuses. */
struct sampler *sampler_open(prof_error *err);
void sampler_close(struct sampler *sampler);

/* Becomes readable when sampler_collect cannot wait. */
int sampler_descriptor(const struct sampler *sampler);
/*
 * Adds the time since the last call, without owners. What is in no file of this system gets a name
 * in brackets. False when memory is short.
 */
bool sampler_collect(struct sampler *sampler, struct usage *usage);
/* Forgets the processes and files seen so far, which keeps a long survey small. */
void sampler_forget(struct sampler *sampler);

#endif
