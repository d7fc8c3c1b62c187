#ifndef NPUINJECT_BASE_BACKGROUND_H
#define NPUINJECT_BASE_BACKGROUND_H

#include <stdbool.h>

/* Starts a thread that takes none of the program's signals. Says why when it cannot. */
bool background_start(const char *name, void *(*run)(void *));

#endif
