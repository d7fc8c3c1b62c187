/* IEEE 754's 16-bit numbers, without a compiler's help. */
#ifndef NPUINJECT_SIM_HALF_H
#define NPUINJECT_SIM_HALF_H

#include <stdint.h>

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00

union single {
	float real;
	uint32_t bits;
};

/* For finite numbers. Scaling moves the exponent, and makes the subnormal ones normal. */
static inline float half_to_float(uint16_t half)
{
	float size = (union single){ .bits = (uint32_t)(half & ~HALF_SIGN) << 13 }.real * 0x1p112F;

	return half & HALF_SIGN ? -size : size;
}

/* To the nearest, and ties to even. What is too large, or no number, becomes the largest. */
static inline uint16_t half_from_float(float real)
{
	union single size = { real };
	uint16_t sign = size.bits >> 16 & HALF_SIGN;
	uint32_t half;

	size.bits &= INT32_MAX;
	if (size.real < 0x1p-14F)
		return sign | (uint16_t)(union single){ size.real + 0.5F }.bits;
	half = (size.bits - (112 << 23) + 0xfff + (size.bits >> 13 & 1)) >> 13;
	return sign | (half < HALF_INFINITY ? half : HALF_INFINITY - 1);
}

#endif
