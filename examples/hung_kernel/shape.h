#ifndef HUNG_KERNEL_SHAPE_H
#define HUNG_KERNEL_SHAPE_H

/* A block's fractions have a cache line to themselves: a numerator, then a denominator, and so on.
 */
#define FRACTIONS 2
#define LINE_WORDS 8

#endif
