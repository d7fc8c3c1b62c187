NAME := operators
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
KERNELS :=
SIM_PACKAGE := npuinject-sim-aclnn
CANN_LIBS := -lopapi -lnnopbase -lascendcl
# CANN's aclnn headers are not C.
CANN_CC = $(CXX) -x c++
include $(HERE)../common.mk
