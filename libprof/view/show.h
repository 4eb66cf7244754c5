/* Showing a profile's hot code, and a build's command lines. */
#ifndef VIEW_SHOW_H
#define VIEW_SHOW_H

#include "evidence/evidence.h"
#include "profile/profile.h"
#include "record/log.h"
#include "report/json.h"
#include "store/package.h"

struct show {
    const char *title;
    const struct profile *profile;
    const struct package *package; /* NULL for a file */
    struct evidence evidence;      /* of the package */
};

/* The hottest `limit` functions. */
bool show_text(const struct show *show, size_t limit, FILE *out, prof_error *err);
/* Every function, as members of an object. */
bool show_json(const struct show *show, struct json *json, prof_error *err);
bool show_html(const struct show *show, const char *path, prof_error *err);

/* As a shell script would run them, with what profctl did in comments. */
bool show_commands_text(const struct build_log *log, FILE *out, prof_error *err);
void show_commands_json(const struct build_log *log, struct json *json);

#endif
