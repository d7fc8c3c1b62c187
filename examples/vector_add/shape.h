/* What the host and the kernel agree on. */
#ifndef VECTOR_ADD_SHAPE_H
#define VECTOR_ADD_SHAPE_H

/* The floats that a block handles at a time. A vector is a whole number of tiles. */
#define TILE 4096UL
#define TILE_BYTES (TILE * sizeof(float))

#endif
