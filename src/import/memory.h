/* Allocation for the command, which has nothing better to do without memory than say so. */
#ifndef NPUINJECT_IMPORT_MEMORY_H
#define NPUINJECT_IMPORT_MEMORY_H

#include <obstack.h>
#include <stddef.h>
#include <stdio.h> /* obstack_printf */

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

void *vector_open_gap(void *items, size_t count, size_t at, size_t size);

/* Adds a zeroed item at an index, and gives its address. */
#define VECTOR_INSERT(vector, at)  \
	((void)VECTOR_ADD(vector), \
	 vector_open_gap((vector)->items, (vector)->count, at, sizeof(*(vector)->items)))

#define foreach(item, vector)                                      \
	for (__typeof__(*(vector)->items) *item = (vector)->items; \
	     item && item < (vector)->items + (vector)->count; item++)

#define VECTOR_SORT(vector, compare) \
	sort_items((vector)->items, (vector)->count, sizeof(*(vector)->items), compare)

/* qsort that takes NULL for no items, and is quick when they are in order already. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* For comparison functions: -1, 0 or 1. */
#define ORDER_OF(left, right) (((left) > (right)) - ((left) < (right)))

/* The first of several orders that is not a tie. */
#define FIRST_ORDER(...) \
	first_order((const int[]){ __VA_ARGS__ }, ARRAY_SIZE(((int[]){ __VA_ARGS__ })))

static inline int first_order(const int *orders, size_t count)
{
	for (size_t at = 0; at < count; at++)
		if (orders[at])
			return orders[at];
	return 0;
}

/* A pool holds many small things that are released together. */
void pool_open(struct obstack *pool);
void *pool_allocate(struct obstack *pool, size_t size); /* zeroed */
void *pool_copy(struct obstack *pool, const void *bytes, size_t size);
char *pool_text(struct obstack *pool, const char *text); /* NULL for NULL */
char *pool_format(struct obstack *pool, const char *format, ...) PRINTF_LIKE(2, 3);
char *pool_finish_text(struct obstack *pool); /* ends what obstack_grow() began */
void pool_close(struct obstack *pool);

#endif
