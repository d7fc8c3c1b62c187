/* CANN's <hccl/hccl.h>, as far as the simulator goes. */
#include "cann/abi.h"
