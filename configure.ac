AC_INIT([npuinject], [0.1.0])
AC_CONFIG_SRCDIR([src/cann/entry_points.def])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_ARG_WITH([cann],
	[AS_HELP_STRING([--with-cann=DIR],
		[have make check prove our declarations against CANN's headers in DIR])],
	[], [with_cann=no])
AS_IF([test "$with_cann" != no], [
	"$srcdir/tests/cann/find-headers" "$with_cann" >&AS_MESSAGE_LOG_FD ||
		AC_MSG_ERROR([--with-cann: neither acl_rt.h nor rt.h is under '$with_cann'])
	CANN_DIR=$(cd "$with_cann" && pwd)])
AC_SUBST([CANN_DIR])
AM_CONDITIONAL([WITH_CANN], [test "$with_cann" != no])

AC_PROG_CC
AM_PROG_AS
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

AS_CASE([$host_cpu], [x86_64|aarch64], [],
	[AC_MSG_ERROR([CANN and npuinject run on x86_64 and aarch64 only, not on $host_cpu])])

PKG_CHECK_MODULES([LIBELF], [libelf])
PKG_CHECK_MODULES([LIBUNWIND], [libunwind], [LIBUNWIND_CFLAGS="$LIBUNWIND_CFLAGS -DHAVE_LIBUNWIND"],
	[AC_MSG_WARN([without libunwind at run time, --stacks is some twenty times slower])])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_ARG_ENABLE([command], [AS_HELP_STRING([--disable-command],
	[leave out the npuinject command, and the libraries that only it needs])])
AM_CONDITIONAL([BUILD_COMMAND], [test "$enable_command" != no])
AS_IF([test "$enable_command" != no], [
	PKG_CHECK_MODULES([CJSON], [libcjson])
	PKG_CHECK_MODULES([LIBDW], [libdw])
	AC_CHECK_LIB([csv], [csv_parse], [AC_SUBST([CSV_LIBS], [-lcsv])],
		[AC_MSG_ERROR([libcsv is missing: install libcsv-dev, or libcsv-devel])])
	AC_CHECK_HEADERS([libiberty/demangle.h])
	AC_CHECK_LIB([iberty], [cplus_demangle_v3_callback], [AC_SUBST([DEMANGLE_LIBS], [-liberty])],
		[AC_MSG_ERROR([libiberty is missing: install libiberty-dev, or binutils-devel])])
])

AC_CHECK_PROG([HELP2MAN], [help2man], [help2man])
AS_IF([test -z "$HELP2MAN"], [AC_MSG_WARN([without help2man there will be no manual pages])])
AM_CONDITIONAL([BUILD_MANUAL],
	[test -n "$HELP2MAN" && test "$cross_compiling" = no && test "$enable_command" != no])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wundef"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

# The installed tree can be moved, so pkg-config finds its headers by a relative path.
PC_TO_INCLUDEDIR=$(
	test "$prefix" != NONE || prefix=$ac_default_prefix
	test "$exec_prefix" != NONE || exec_prefix=$prefix
	eval "exec_prefix=\"$exec_prefix\""
	eval "realpath -ms --relative-to=\"$libdir/pkgconfig\" \"$includedir\""
)
AC_SUBST([PC_TO_INCLUDEDIR])

AC_CONFIG_FILES([Makefile src/sim/npuinject-sim.pc src/sim/npuinject-sim-aclnn.pc])
AC_OUTPUT
