NAME := vector_add
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
include $(HERE)../common.mk
