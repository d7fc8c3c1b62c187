NAME := pipeline
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
include $(HERE)../common.mk
