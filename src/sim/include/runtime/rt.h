/* CANN's <runtime/rt.h>, as far as the simulator goes. */
#include "sim/abi.h"
