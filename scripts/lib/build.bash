# Configures and builds the project for a script. Sets SOURCE, and BUILD unless that is given.
# shellcheck shell=bash

SOURCE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# A tree that is configured in place cannot be configured anywhere else.
if [ -e "$SOURCE/config.status" ]; then
	BUILD=$SOURCE
fi
BUILD=$(realpath -m "${BUILD:-$SOURCE/build}")

# quietly COMMAND...: shows its output only when it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || {
		printf '%s\n' "$output" >&2
		return 1
	}
}

# configure_build [OPTION...]: without options, keeps those of the last time. It always looks
# again, since packages may have come since.
configure_build() (
	[ -x "$SOURCE/configure" ] || quietly autoreconf -i "$SOURCE" || exit
	mkdir -p "$BUILD" && cd "$BUILD" || exit
	before=$(./config.status --config 2>/dev/null) || before=''
	if [ $# -eq 0 ] && [ -e config.status ]; then
		quietly ./config.status --recheck && quietly ./config.status
	else
		quietly "$(realpath --relative-to=. "$SOURCE")/configure" "$@"
	fi && quietly make Makefile || exit
	# Make does not see that the compiler or its flags have changed.
	[ "$before" = "$(./config.status --config)" ] || quietly make clean
)

# build [MAKE ARGUMENT...]
build() {
	make -s --no-print-directory -C "$BUILD" -j "$(nproc)" "$@"
}

# The tree that `make stage` installs.
staged_prefix() {
	echo "$BUILD/stage$(build print-prefix)"
}

# install_launchers FILE: each program that was built becomes NAME.guest, and FILE takes its place.
install_launchers() {
	local program
	find "$BUILD" -name sysroot -prune -o -type f -perm -u+x ! -name '*.guest' -print |
		while read -r program; do
			if [[ $(readelf -l "$program" 2>/dev/null) == *'interpreter: '* ]]; then
				mv "$program" "$program.guest"
			fi
			# Also where an earlier run has left its own.
			[ ! -e "$program.guest" ] || cp "$1" "$program"
		done
}
