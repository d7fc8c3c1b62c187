NAME := hung_kernel
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
include $(HERE)../common.mk
