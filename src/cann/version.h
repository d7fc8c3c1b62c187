#ifndef NPUINJECT_CANN_VERSION_H
#define NPUINJECT_CANN_VERSION_H

#include <stdbool.h>

enum {
	CANN_VERSION_SIZE = 64
};

/* From the install's files beside the loaded runtime. Makes no runtime call. */
bool cann_version(char version[static CANN_VERSION_SIZE]);

#endif
