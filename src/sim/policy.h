/* Which pages an allocation asks for, in the words of the two layers. */
#ifndef NPUINJECT_SIM_POLICY_H
#define NPUINJECT_SIM_POLICY_H

#include "base/macros.h"
#include "cann/abi.h"

static inline rtMemType_t memory_type_for(unsigned policy)
{
	static const rtMemType_t types[] = {
		[ACL_MEM_MALLOC_HUGE_FIRST] = RT_MEMORY_POLICY_HUGE_PAGE_FIRST,
		[ACL_MEM_MALLOC_HUGE_ONLY] = RT_MEMORY_POLICY_HUGE_PAGE_ONLY,
		[ACL_MEM_MALLOC_NORMAL_ONLY] = RT_MEMORY_POLICY_DEFAULT_PAGE_ONLY,
		[ACL_MEM_MALLOC_HUGE_FIRST_P2P] = RT_MEMORY_POLICY_HUGE_PAGE_FIRST_P2P,
		[ACL_MEM_MALLOC_HUGE_ONLY_P2P] = RT_MEMORY_POLICY_HUGE_PAGE_ONLY_P2P,
		[ACL_MEM_MALLOC_NORMAL_ONLY_P2P] = RT_MEMORY_POLICY_DEFAULT_PAGE_ONLY_P2P,
		[ACL_MEM_MALLOC_HUGE1G_ONLY] = RT_MEMORY_POLICY_HUGE1G_PAGE_ONLY,
		[ACL_MEM_MALLOC_HUGE1G_ONLY_P2P] = RT_MEMORY_POLICY_HUGE1G_PAGE_ONLY_P2P,
	};
	uint8_t pages = (uint8_t)policy;

	return pages < ARRAY_SIZE(types) ? types[pages] : RT_MEMORY_DEFAULT;
}

#endif
