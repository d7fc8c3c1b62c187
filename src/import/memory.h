/* Allocation for the command, which has nothing better to do without memory than say so. */
#ifndef NPUINJECT_IMPORT_MEMORY_H
#define NPUINJECT_IMPORT_MEMORY_H

#include <obstack.h>
#include <stddef.h>

#include "base/macros.h"

/* Returns the result of an allocation, or exits as for unreadable input when that is NULL. */
void *allocated(void *memory) __attribute__((returns_nonnull));

void *allocate(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
char *format_text(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* An array that grows. A zeroed one is empty; free() its items. */
#define VECTOR(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

void *vector_grow(void *items, size_t *capacity, size_t size) __attribute__((returns_nonnull));

/* Adds an item and gives its address. Earlier items may move. */
#define VECTOR_ADD(vector)                                                             \
	((vector)->count == (vector)->capacity                                         \
		 ? (vector)->items = vector_grow((vector)->items, &(vector)->capacity, \
						 sizeof(*(vector)->items))             \
		 : NULL,                                                               \
	 &(vector)->items[(vector)->count++])

#define VECTOR_EACH(item, vector)                                \
	for (__typeof__((vector)->items) item = (vector)->items; \
	     item && item < (vector)->items + (vector)->count; item++)

/* A pool holds many small things that are released together. */
void pool_open(struct obstack *pool);
void *pool_copy(struct obstack *pool, const void *bytes, size_t size);
char *pool_text(struct obstack *pool, const char *text); /* NULL for NULL */
char *pool_format(struct obstack *pool, const char *format, ...) PRINTF_LIKE(2, 3);
char *pool_finish_text(struct obstack *pool); /* ends what obstack_grow() began */
void pool_close(struct obstack *pool);

#endif
