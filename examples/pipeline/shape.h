/* What the host and the kernels agree on. */
#ifndef PIPELINE_SHAPE_H
#define PIPELINE_SHAPE_H

/* The floats that a block handles at a time. A batch is a whole number of tiles. */
#define TILE 4096UL
#define TILE_BYTES (TILE * sizeof(float))

/* Each block's sum has a cache line to itself. */
#define SUM_STRIDE 16UL

#endif
