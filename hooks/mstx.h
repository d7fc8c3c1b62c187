#ifndef NPUINJECT_HOOKS_MSTX_H
#define NPUINJECT_HOOKS_MSTX_H

#define MSTX_ENTRY "InitInjectionMstx"

/* What a client's dlsym of that name comes to: always us, with the other tool behind us. */
void *mstx_look_up(void *handle, const char *name);

#endif
