# Builds an example into the current folder, with npuinject-cc on PATH.
#   make                      for the simulator; pkg-config must find npuinject-sim
#   make ARCH=dav-c220-vec    for a device, after CANN's set_env.sh
ARCH ?= sim
CFLAGS ?= -O2 -g -Wall -Wextra
NPUINJECT_CC ?= npuinject-cc
PKG_CONFIG ?= pkg-config

# What an example may set first.
PROGRAMS ?= $(NAME)
KERNELS ?= kernels.o
KERNEL_SOURCES ?= $(HERE)kernels.c $(HERE)shape.h
SIM_PACKAGE ?= npuinject-sim
CANN_LIBS ?= -lascendcl
CANN_CC ?= $(CC)

ifeq ($(ARCH),sim)
HOST_CC = $(CC)
ACL_FLAGS = $(or $(shell $(PKG_CONFIG) --cflags --libs $(SIM_PACKAGE)), \
	$(error add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH))
else
TOOLKIT = $(or $(ASCEND_HOME_PATH),$(error source CANN's set_env.sh first))
HOST_CC = $(CANN_CC)
ACL_FLAGS = -I$(TOOLKIT)/include -L$(TOOLKIT)/lib64 $(CANN_LIBS)
endif

# So that a change of ARCH builds both again.
STAMP = .built-for-$(ARCH)

.PHONY: all clean
all: $(PROGRAMS) $(KERNELS)

$(NAME): $(HERE)main.c $(wildcard $(HERE)*.h) $(HERE)../common.h $(STAMP)
	$(HOST_CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< -o $@ $(ACL_FLAGS)

kernels.o: $(KERNEL_SOURCES) $(STAMP)
	$(NPUINJECT_CC) --arch $(ARCH) $< -o $@

$(STAMP):
	@rm -f .built-for-* && touch $@

clean:
	rm -f $(PROGRAMS) kernels.o .kernels.c .built-for-*
