/* What kernels may ask of the host. */
#ifndef NPUINJECT_RPC_SERVICES_H
#define NPUINJECT_RPC_SERVICES_H

#include "rpc/exchange.h"

const struct service *service_find(uint64_t opcode);

/* After each message of a call, in either direction. Says what comes next. */
enum turn service_run(struct exchange *exchange);

#endif
