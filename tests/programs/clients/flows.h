#ifndef NPUINJECT_TESTS_FLOWS_H
#define NPUINJECT_TESTS_FLOWS_H

/* A host finds these by name, in itself or in a plugin. */
void aclnn(void);
void triton(void);
void chevrons(void);
void by_key(void);

/* The host's, for flows that are built with LOOK_UP. */
void *look_up(const char *name);
void twenty_shapes(void);

#ifdef LOOK_UP
#define CALL(name) ((__typeof__(name) *)look_up(#name))
#else
#define CALL(name) name
#endif

#endif
