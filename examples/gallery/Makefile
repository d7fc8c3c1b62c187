# Builds each NAME.c as NAME, and all of kernels/ as one object.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
PROGRAMS := $(basename $(notdir $(wildcard $(HERE)*.c)))
KERNEL_SOURCES := .kernels.c
include $(HERE)../common.mk

$(PROGRAMS): %: $(HERE)%.c $(HERE)gallery.h $(HERE)../common.h $(STAMP)
	$(HOST_CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< -o $@ $(ACL_FLAGS)

.kernels.c: $(wildcard $(HERE)kernels/*.c)
	printf '#include "%s"\n' $(abspath $^) >$@
