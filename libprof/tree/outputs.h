/* The files that logged builds wrote, as they are on disk now. Nothing here deletes one. */
#ifndef TREE_OUTPUTS_H
#define TREE_OUTPUTS_H

#include "base/buf.h"
#include "record/log.h"

/* Adds the paths of a build's objects and binaries that are still there, sorted. */
void outputs_list(const struct build_log *log, struct strv *paths);

/* Adds every path that the log says was written, sorted, whatever is there now. */
void outputs_named(const struct build_log *log, struct strv *paths);

/*
 * Adds to `log->made` what other tools made of the outputs of the calls from `first_call` on, while
 * profctl ran: stripped, rewritten and renamed files, and archives of nothing else. `store` is a
 * folder to pass over. False if memory is short.
 */
bool outputs_find_made(struct build_log *log, size_t first_call, const char *root,
                       const char *store);

/* Adds the objects and archives that a logged link names, those that -l finds included. */
void outputs_linked_by(const struct logged_call *call, struct strv *paths);

/* Adds the files by which libtool and make know this object or binary. */
void outputs_libtool_files(const char *output, struct strv *paths);

/* File times lag by up to a tick. After this, whatever is written has a time later than now. */
void wait_for_file_clock(void);
/* The end of the command that was running at this time; 0 if none was, or if it was killed. */
uint64_t command_end_us(const struct build_log *log, uint64_t time_us);

bool file_is_archive(const char *path);
bool file_is_link(const char *path);
bool file_is_instrumented(const char *path);
/* When the file or link was last written, in microseconds since the epoch; 0 if it is missing. */
uint64_t file_time_us(const char *path);
/* Adds all but folders below `dir`, passing over .git, the folder `skip` and what is unreadable. */
void list_files_and_links(const char *dir, const char *skip, struct strv *paths);
/* Replaces `path` in one step, with the mode and time of the file `model`. */
bool replace_like(const char *path, const struct buf *content, const char *model, prof_error *err);

#endif
