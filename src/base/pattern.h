#ifndef NPUINJECT_BASE_PATTERN_H
#define NPUINJECT_BASE_PATTERN_H

#include <stdbool.h>

/*
 * Whether any of the comma-separated globs matches a kernel by a name that reports show: its
 * symbol, its operator, or its C++ function name with or without the namespaces. \, is a comma, and
 * a name that is given whole and alone matches whatever it holds.
 */
bool pattern_matches(const char *globs, const char *symbol);

/* By this text alone. */
bool any_glob_matches(const char *globs, const char *text);

#endif
