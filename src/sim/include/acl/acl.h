/* CANN's <acl/acl.h>, as far as the simulator goes. */
#include "cann/abi.h"
