/* CANN's <acl/acl_rt.h>, as far as the simulator goes. */
#include "sim/abi.h"
