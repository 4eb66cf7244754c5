/* The packages that the hooks leave alone by default; docs/package-hooks.md gives the reasons. */
#ifndef CONFIG_SKIP_LIST_H
#define CONFIG_SKIP_LIST_H

#include <stdbool.h>

/* Whether a pattern matches the name, with or without its Portage category and slot. */
bool package_name_matches(const char *name, const char *patterns);
/* Takes the name that Gentoo, Debian, Arch or Fedora gives the package's source. */
bool package_is_skipped_by_default(const char *name);
/* Whether it is a compiler that builds itself in stages. Such a package is skipped by default. */
bool package_bootstraps(const char *name);
/* Whether this file of such a package is one that does the compiling. */
bool is_compiler_proper(const char *path);

#endif
