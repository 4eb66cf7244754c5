/* Users' text, written so that it stays text. Bytes that are not UTF-8 become U+FFFD. */
#ifndef REPORT_ESCAPE_H
#define REPORT_ESCAPE_H

#include <stdio.h>

#include "base/buf.h"

/* With its quotes; also safe inside an HTML script element. */
void escape_json(FILE *out, const char *text);
void escape_html(FILE *out, const char *text);
/* One field, which no spreadsheet takes for a formula. */
void escape_csv(FILE *out, const char *text);
/* Control characters appear as \xNN. */
void escape_terminal(FILE *out, const char *text);
/* One word of a shell command, byte for byte. */
void escape_shell(struct buf *out, const char *text);
/* A NULL-terminated argument list, as one shell command. */
void escape_command(struct buf *out, char *const *argv);

#endif
