#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/macros.h"
#include "sim/device/core.h"
#include "sim/device/memory.h"

/* A sanitizer's interceptors need its own memory, which looks like any other. */
extern void __sanitizer_print_stack_trace(void) __attribute__((weak, visibility("default")));

/* What the device process needs of the host's writable memory, unless that is all of it. */
static struct range kept[4096];
static size_t kept_count;
static bool keeps_all;
static pid_t host;

static void keep(uintptr_t start, size_t size)
{
	uint64_t page = (uint64_t)getpagesize();

	if (kept_count == ARRAY_SIZE(kept))
		keeps_all = true;
	else
		kept[kept_count++] =
			(struct range){ start / page * page, ROUND_UP(start + size, page) };
}

static int keep_library_data(struct dl_phdr_info *library, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	/* valgrind's memory too looks like any other. */
	keeps_all |= strstr(library->dlpi_name, "/vgpreload_") != NULL;
	for (const Elf64_Phdr *at = library->dlpi_phdr;
	     at < library->dlpi_phdr + library->dlpi_phnum; at++)
		if (at->p_type == PT_LOAD && (at->p_flags & PF_W))
			keep(library->dlpi_addr + at->p_vaddr, at->p_memsz);
	return 0;
}

/* The thread's own storage lies at the top of its stack. */
static void keep_own_stack(void)
{
	pthread_attr_t attributes;
	void *start;
	size_t size;

	if (pthread_getattr_np(pthread_self(), &attributes)) {
		keeps_all = true;
		return;
	}
	pthread_attr_getstack(&attributes, &start, &size);
	pthread_attr_destroy(&attributes);
	keep((uintptr_t)start, size);
}

void prepare_isolation(const struct mailbox *mailbox)
{
	host = getpid();
	kept_count = 0;
	keeps_all = __sanitizer_print_stack_trace;
	keep((uintptr_t)mailbox, sizeof(*mailbox));
	keep((uintptr_t)board, sizeof(*board));
	keep((uintptr_t)device_memory.table, device_memory.table_bytes);
	keep_own_stack();
	dl_iterate_phdr(keep_library_data, NULL);
}

static void close_files(void)
{
	long memory = device_memory.file;
	struct rlimit limit = { 0 };

#ifdef SYS_close_range
	if ((!memory || !syscall(SYS_close_range, 0L, memory - 1, 0L)) &&
	    !syscall(SYS_close_range, memory + 1, (long)UINT32_MAX, 0L))
		return;
#endif
	getrlimit(RLIMIT_NOFILE, &limit);
	for (long file = 0; file < (long)MIN_OF(limit.rlim_cur, 65536); file++)
		if (file != memory)
			syscall(SYS_close, file);
}

static const char *take_hex(const char *text, uint64_t *number)
{
	for (*number = 0; *text != '-' && *text != ' '; text++)
		*number = *number * 16 + (uint64_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
	return text + 1;
}

static void drop(struct range range)
{
	while (range.start < range.end) {
		struct range next = { range.end, range.end };

		for (size_t at = 0; at < kept_count; at++)
			if (kept[at].end > range.start && kept[at].start < next.start)
				next = kept[at];
		if (range.start < next.start)
			syscall(SYS_munmap, range.start, next.start - range.start);
		range.start = next.end;
	}
}

/* A kernel then faults on a host pointer, and the host's later writes copy no pages. */
static void drop_host_memory(void)
{
	static char text[1 << 20];
	long file = syscall(SYS_openat, (long)AT_FDCWD, "/proc/self/maps", (long)O_RDONLY), got;
	size_t size = 0;

	while ((got = syscall(SYS_read, file, text + size, sizeof(text) - size)) > 0)
		size += (size_t)got;
	syscall(SYS_close, file);

	for (const char *line = text, *end; (end = memchr(line, '\n', text + size - line));
	     line = end + 1) {
		struct range range;
		const char *access = take_hex(take_hex(line, &range.start), &range.end);

		if (access[1] == 'w')
			drop(range);
	}
}

void isolate(void)
{
	syscall(SYS_prctl, (long)PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L);
	if (syscall(SYS_getppid) != host)
		syscall(SYS_exit_group, 0L);
	syscall(SYS_prctl, (long)PR_SET_NAME, "npusim-device", 0L, 0L, 0L);
	close_files();
	if (!keeps_all)
		drop_host_memory();
	syscall(SYS_mprotect, device_memory.table, device_memory.table_bytes, (long)PROT_READ);
}
