#include "model.h"

#include <stdio.h>
#include <sys/mman.h>

const char kernels_path[] = KERNELS;

static char log_path[64];

void start_logging(void)
{
	snprintf(log_path, sizeof(log_path), "/proc/self/fd/%d", memfd_create("log", 0));
	setenv("NPUSIM_LOG", log_path, true);
	start();
}

static size_t read_all(const char *path, char *bytes, size_t room)
{
	FILE *file = fopen(path, "rb");
	size_t size;

	ck_assert_msg(file, "cannot read %s", path);
	size = fread(bytes, 1, room, file);
	fclose(file);
	ck_assert_uint_lt(size, room);
	return size;
}

rtDevBinary_t kernels_object(void)
{
	static char bytes[1 << 20];

	return (rtDevBinary_t){ RT_DEV_BINARY_MAGIC_ELF_AIVEC, 0, bytes,
				read_all(kernels_path, bytes, sizeof(bytes)) };
}

void start_with_kernels(void)
{
	rtDevBinary_t object = kernels_object();

	start_logging();
	OK(rtRegisterAllKernel(&object, &binary));
}

void queue(aclrtStream on, const char *name, uint32_t blocks, uint64_t *args, size_t size)
{
	OK(aclrtLaunchKernelWithHostArgs(function_named(name), blocks, on, NULL, args, size, NULL,
					 0));
}

const char *logged(size_t back)
{
	static char text[1 << 20];
	size_t end = read_all(log_path, text, sizeof(text));

	for (;; back--) {
		ck_assert_msg(end, "the log is too short");
		text[--end] = '\0';
		while (end && text[end - 1] != '\n')
			end--;
		if (!back)
			return text + end;
	}
}

uint64_t logged_number(size_t back, const char *key)
{
	char quoted[64];
	int length = snprintf(quoted, sizeof(quoted), "\"%s\":", key);

	LOGGED(back, quoted);
	return strtoull(strstr(logged(back), quoted) + length, NULL, 10);
}

uint64_t logged_ns(size_t back)
{
	return logged_number(back, "end_ns") - logged_number(back, "start_ns");
}
