/* What Portage says of the installed system, for the adaptive mode. See struct manager. */
#ifndef MANAGER_PORTAGE_INSTALLED_H
#define MANAGER_PORTAGE_INSTALLED_H

#include "store/package.h"

struct path portage_mode(void);
/* The recipe keeps the installed version and USE flags, and leaves the rest to make.conf. */
bool portage_adopt(struct package *package, prof_error *err);

#endif
