NAME := cooperating
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
include $(HERE)../common.mk
