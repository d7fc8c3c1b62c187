#include "pairwise.h"

NPU_INLINE union element combine(bool real, union element x, union element y, union element alpha)
{
	return plus(real, x, times(real, alpha, y));
}

PAIRWISE_KERNELS(Add_ec211f7c20af43e742bf2570c3cb84f9)
