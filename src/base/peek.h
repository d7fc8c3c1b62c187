/* Reads memory through a pointer that may be wild. Slow: each call makes several system calls. */
#ifndef NPUINJECT_BASE_PEEK_H
#define NPUINJECT_BASE_PEEK_H

#include <stdbool.h>
#include <stddef.h>

/* With no destination, it only says whether the bytes can be read. */
bool peek_bytes(void *to, const void *from, size_t bytes);

/* A string that does not fit is cut short. */
bool peek_string(char *to, const char *from, size_t size);

#endif
