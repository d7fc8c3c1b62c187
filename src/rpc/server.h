/* The thread that serves kernels. */
#ifndef NPUINJECT_RPC_SERVER_H
#define NPUINJECT_RPC_SERVER_H

#include <stdbool.h>

/*
 * Waits until the server has obeyed all orders and taken all calls that are there by now. The first
 * call starts it. False, and said, when it does not answer within the limit.
 */
bool server_catch_up(void);

/* A kernel that may call has just been launched. */
void server_rouse(void);

#endif
