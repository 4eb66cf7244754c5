/* Which installed package a file belongs to, by the databases of dpkg, Portage, pacman and rpm. */
#ifndef MANAGER_OWNERS_H
#define MANAGER_OWNERS_H

#include "sample/packages.h"

/* Asks every database that the system has. One that cannot be read gets a warning. */
owner_lookup owners_find;

#endif
