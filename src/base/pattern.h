#ifndef NPUINJECT_BASE_PATTERN_H
#define NPUINJECT_BASE_PATTERN_H

#include <stdbool.h>

/*
 * Whether any of the comma-separated globs matches the kernel's whole symbol or, when that is a
 * mangled C++ name, its function name with or without the namespaces.
 */
bool pattern_matches(const char *globs, const char *symbol);

#endif
