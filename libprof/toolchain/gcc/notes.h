/* Reading .gcno files, which name a source's functions and give their graphs. */
#ifndef TOOLCHAIN_GCC_NOTES_H
#define TOOLCHAIN_GCC_NOTES_H

#include "toolchain/toolchain.h"

/*
 * Lists the functions in `into`, each with one shape that has its graph and counts only edges.
 * `main_file` is the source's own spelling. A static function's ident is the one that it has in a
 * compile with `aux_name`, or if that is NULL the one in the notes. After a failure `into` is fit
 * only to be cleared.
 */
bool gcc_notes_decode(const void *data, size_t len, const char *main_file, const char *aux_name,
                      struct source *into, prof_error *err);

/*
 * The folder of the compile, and the file that is most likely its source, for the notes called
 * `stem`.gcno. Both point into the data.
 */
bool gcc_notes_locate(const void *data, size_t len, const char *stem, const char **dir,
                      const char **main_file, prof_error *err);

/*
 * gcc_notes_decode, from a short compile of the source that stops before code generation. Unless
 * `dump` is NULL, the profile pass describes its work in that file.
 */
bool gcc_notes_probe(const struct job *job, const struct job_source *source, const char *dump,
                     struct source *into, prof_error *err);

/* The word that the compiler expects in a .gcda file. Asked once for each `memo_dir`. */
bool gcc_version_word(const struct compiler *compiler, const char *memo_dir, uint32_t *version,
                      prof_error *err);

#endif
