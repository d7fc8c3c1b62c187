/* Serves the kernels that are built with <npuinject/rpc.h>. */
#ifndef NPUINJECT_RPC_RPC_H
#define NPUINJECT_RPC_RPC_H

#include "core/session.h"

/* It need not listen until an object with such kernels is loaded. */
extern const struct mode rpc_listener;

#endif
