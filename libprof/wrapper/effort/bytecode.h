/*
 * The compiler's bytecode for link-time optimisation, filed under the digest of the ordinary object
 * that it can stand in for. The build never sees it, so none gets into an archive or is installed,
 * and an object that another tool has changed is linked as it is.
 */
#ifndef WRAPPER_EFFORT_BYTECODE_H
#define WRAPPER_EFFORT_BYTECODE_H

#include "base/fs.h"
#include "record/log.h"
#include "toolchain/toolchain.h"

/* Compiles one source of a finished job again, with its profile, to bytecode in `output`. */
bool bytecode_compile(const struct job *job, const struct job_source *source,
                      const struct profile_file *snapshot, const char *output, prof_error *err);
/* The same, filing it for the object that the job has made of the source. */
bool bytecode_keep(const struct job *job, const struct job_source *source,
                   const struct profile_file *snapshot, prof_error *err);

/*
 * The file that can stand in for this object in the link, or "". Adds those options of its compile
 * that the link must repeat to `options`, unless they are there.
 */
struct path bytecode_find(const struct job *link, const struct mapping *object,
                          struct strv *options);

/* Deletes what is filed in a package's folder for objects that the log does not list. */
void bytecode_prune(const char *records_dir, const struct build_log *log);

#endif
