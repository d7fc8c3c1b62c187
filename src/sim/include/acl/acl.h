/* CANN's <acl/acl.h>, as far as the simulator goes. */
#include "sim/abi.h"
