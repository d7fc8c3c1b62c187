/* Every function of the table that hccl.c does not model. */
#include <err.h>
#include <hccl/hccl.h>

#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wattribute-alias"

static HcclResult not_modelled(void)
{
	warnx("the simulator's HCCL has only all-reduces and barriers, on communicators made from "
	      "a root info");
	return HCCL_E_NOT_SUPPORT;
}

#define ENTRY(type, name, parameters, effect) \
	__attribute__((weak, alias("not_modelled"))) type name parameters;
#include "cann/hccl_points.def"
