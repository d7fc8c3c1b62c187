/* The books of the pool behind npu_malloc(). They are kept on the host, out of a kernel's reach. */
#ifndef NPUINJECT_RPC_HEAP_H
#define NPUINJECT_RPC_HEAP_H

#include <stdbool.h>
#include <stdint.h>

struct heap {
	uint64_t start;
	uint32_t lines;
	uint32_t next;	   /* where the search begins, so that a freed block rests a while */
	uint32_t *lengths; /* by line: that of the block which starts there, or 0 */
};

bool heap_open(struct heap *heap, uint64_t start, uint64_t bytes);
void heap_close(struct heap *heap);

/* Whole cache lines, so that two cores never share one. 0 when there is no room. */
uint64_t heap_take(struct heap *heap, uint64_t bytes);

/* False unless a block that is taken starts there. */
bool heap_give(struct heap *heap, uint64_t address);

#endif
