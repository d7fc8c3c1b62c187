#include "import/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

void *allocated(void *memory)
{
	if (!memory) {
		log_message("out of memory");
		exit(2);
	}
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return allocated(calloc(MAX_OF(count, 1), size));
}

char *format_text(const char *format, ...)
{
	va_list values;
	char *text;
	int length;

	va_start(values, format);
	length = vasprintf(&text, format, values);
	va_end(values);
	return allocated(length < 0 ? NULL : text);
}

void *vector_grow(void *items, size_t *capacity, size_t size)
{
	*capacity += *capacity / 2 + 1;
	return allocated(reallocarray(items, *capacity, size));
}

void *vector_open_gap(void *items, size_t count, size_t at, size_t size)
{
	char *gap = (char *)items + at * size;

	memmove(gap + size, gap, (count - 1 - at) * size);
	return memset(gap, 0, size);
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	for (const char *item = items; count && item < (char *)items + (count - 1) * size;
	     item += size)
		if (compare(item, item + size) > 0) {
			qsort(items, count, size, compare);
			return;
		}
}

static void *allocate_block(long size)
{
	return allocated(malloc((size_t)size));
}

void pool_open(struct obstack *pool)
{
	obstack_specify_allocation(pool, 64 << 10, sizeof(void *), allocate_block, free);
}

/* glibc's macro aligns by adding to a null pointer. */
__attribute__((no_sanitize("pointer-overflow"))) static void *finish(struct obstack *pool)
{
	return obstack_finish(pool);
}

void *pool_allocate(struct obstack *pool, size_t size)
{
	obstack_blank(pool, (int)size);
	return memset(finish(pool), 0, size);
}

void *pool_copy(struct obstack *pool, const void *bytes, size_t size)
{
	obstack_grow(pool, bytes, (int)size);
	return finish(pool);
}

char *pool_text(struct obstack *pool, const char *text)
{
	return text ? pool_copy(pool, text, strlen(text) + 1) : NULL;
}

char *pool_format(struct obstack *pool, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	obstack_vprintf(pool, format, values);
	va_end(values);
	return pool_finish_text(pool);
}

char *pool_finish_text(struct obstack *pool)
{
	obstack_1grow(pool, '\0');
	return finish(pool);
}

void pool_close(struct obstack *pool)
{
	obstack_free(pool, NULL);
}
