ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src
AM_CFLAGS = -std=gnu11 -fvisibility=hidden $(WARNING_CFLAGS)

# The installed programs find this folder relative to themselves, so the tree can be moved.
privatedir = $(libdir)/npuinject

bin_PROGRAMS =
bin_SCRIPTS =
lib_LTLIBRARIES =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
TESTS =

include src/base/Makemodule.am
include src/cann/Makemodule.am
include src/object/Makemodule.am
include src/trace/Makemodule.am
include src/core/Makemodule.am
include src/inject/Makemodule.am
include src/modes/Makemodule.am
include src/modes/check/Makemodule.am
include src/monitor/Makemodule.am
include src/rpc/Makemodule.am
include src/preload/Makemodule.am
include hooks/Makemodule.am
include src/import/Makemodule.am
include src/analysis/Makemodule.am
include src/output/Makemodule.am
include src/cli/Makemodule.am
include src/doctor/Makemodule.am
include src/sim/Makemodule.am
include src/sim/opbase/Makemodule.am
include src/sim/hccl/Makemodule.am
include kernels/Makemodule.am
include man/Makemodule.am
include python/Makemodule.am
include scripts/Makemodule.am
include examples/Makemodule.am
include examples/gallery/Makemodule.am
include tests/Makemodule.am
