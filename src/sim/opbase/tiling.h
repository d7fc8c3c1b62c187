/* What the operators and their kernels agree on. */
#ifndef NPUINJECT_SIM_OPBASE_TILING_H
#define NPUINJECT_SIM_OPBASE_TILING_H

#include <stdint.h>

/* The elements, all of 4 bytes, that a block handles at a time. */
#define TILE 2048UL

#define KEY_FLOAT 210000000
#define KEY_INT32 210000001

/* The input is taken for outer x reduced x inner, and the output for outer x inner. */
struct tiling {
	uint64_t outer, reduced, inner;
	union element {
		float f32;
		uint32_t u32;
	} alpha;
	uint32_t padding;
};

#endif
