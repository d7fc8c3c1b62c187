#include "pairwise.h"

NPU_INLINE union element combine(bool real, union element x, union element y, union element alpha)
{
	(void)alpha;
	return times(real, x, y);
}

PAIRWISE_KERNELS(Mul_62b6d55816cf737bfc6f42e60df1a3f2)
