/* Empties L2 of the program's data by reading as many other bytes as it holds. */
#ifndef NPUINJECT_INJECT_CLEAR_H
#define NPUINJECT_INJECT_CLEAR_H

#include "inject/device_kernel.h"

enum {
	CLEAR_MOST_TASKS = 2
};

/* Belongs to a context. */
struct clearer {
	enum clear_method method; /* CLEAR_AUTO: none works */
	const struct device_kernel *kernel;
	uint8_t *buffer;
	uint64_t bytes;
	uint32_t blocks;
};

/* Settles on the wanted method, or on the first that works. Says why when there is none. */
bool clearer_open(struct clearer *clearer, const struct target *target, enum clear_method wanted);
void clearer_close(struct clearer *clearer);

unsigned clearer_tasks(const struct clearer *clearer);
int clearer_queue(const struct clearer *clearer, aclrtStream stream);

#endif
