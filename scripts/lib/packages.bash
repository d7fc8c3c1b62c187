# need_packages NAME...: installs those of the named Debian packages that are missing.
# shellcheck shell=bash disable=SC2034 # The lists are for the scripts that read this file.

BUILD_PACKAGES=(gcc libc6-dev make autoconf automake libtool pkg-config
	libelf-dev libdw-dev libiberty-dev libcjson-dev libcsv-dev libunwind-dev)
# Large, so .ci/run alone installs them. Their tests skip elsewhere.
EXTRA_TEST_PACKAGES=(chromium openmpi-bin)
TEST_PACKAGES=(check g++ help2man jq libjemalloc2 python3 python3-pytest)

# A package is there when its program is, wherever that came from.
declare -A PROGRAM_OF=([autoconf]=autoconf [automake]=automake [clang]=clang
	[clang-format]=clang-format [clang-tidy]=clang-tidy [g++]=g++ [gcc]=gcc [git]=git [jq]=jq
	[libtool]=libtoolize [make]=make [pkg-config]=pkg-config [python3]=python3
	[shellcheck]=shellcheck)

# Where it is not Debian's with -devel for -dev.
declare -A RPM_NAME_OF=([check]=check-devel [clang-format]=clang-tools-extra
	[clang-tidy]=clang-tools-extra [g++]=gcc-c++ [libc6-dev]=glibc-devel
	[libcjson-dev]=cjson-devel [libdw-dev]=elfutils-devel [libelf-dev]=elfutils-libelf-devel
	[libiberty-dev]=binutils-devel [libjemalloc2]=jemalloc [pkg-config]=pkgconf
	[openmpi-bin]=openmpi [shellcheck]=ShellCheck)

has_program() {
	command -v "$1" >/dev/null
}

# missing_packages apt|dnf NAME...: prints them under that system's names.
missing_packages() {
	local system=$1 name
	for name in "${@:2}"; do
		if [ "${PROGRAM_OF[$name]:-}" ] && has_program "${PROGRAM_OF[$name]}"; then
			continue
		elif [ "$system" = apt ]; then
			# shellcheck disable=SC2016 # It is dpkg's variable.
			[[ $(dpkg-query -W -f '${Status}' "$name" 2>/dev/null) == *' installed'* ]] ||
				echo "$name"
		else
			name=${RPM_NAME_OF[$name]:-${name/%-dev/-devel}}
			rpm -q --whatprovides "$name" >/dev/null 2>&1 || echo "$name"
		fi
	done
}

# as_root COMMAND...
as_root() {
	if [ "$(id -u)" -eq 0 ]; then
		"$@"
	else
		sudo "$@"
	fi
}

install_with_apt() {
	if [ "$(id -u)" -ne 0 ] && ! has_program sudo; then
		echo "Packages are missing. As root, run: apt-get install $*" >&2
		return 1
	fi
	echo "Installing the missing packages: $*" >&2
	# One broken source fails the update, and the lists may serve all the same.
	as_root apt-get -qq update >&2 || true
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq install --no-install-recommends "$@" >/dev/null || {
		echo "Could not install: $*" >&2
		return 1
	}
}

need_packages() {
	local missing
	if has_program apt-get; then
		mapfile -t missing < <(missing_packages apt "$@")
		[ ${#missing[@]} -eq 0 ] || install_with_apt "${missing[@]}"
	elif has_program dnf; then
		mapfile -t missing < <(missing_packages dnf "$@")
		[ ${#missing[@]} -eq 0 ] || {
			echo "Packages are missing. As root, run: dnf install ${missing[*]}" >&2
			return 1
		}
	else
		echo "Neither apt nor dnf is here. In Debian's names, this needs: $*" >&2
	fi
}
