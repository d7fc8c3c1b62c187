/*
 * The process environment, read and changed directly. bash and a few other programs replace getenv
 * and setenv with versions that do not work yet when a preloaded library starts.
 */
#ifndef NPUINJECT_BASE_ENVIRONMENT_H
#define NPUINJECT_BASE_ENVIRONMENT_H

#include <stdbool.h>
#include <stdint.h>

/* NULL when the variable is unset or empty. */
const char *environment_get(const char *name);

/* `otherwise` unless it holds a whole number from 0 on. */
int32_t environment_number(const char *variable, int32_t otherwise);

/* Not thread-safe: for start-up only. */
bool environment_set(const char *name, const char *value);

#endif
