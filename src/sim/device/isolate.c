#include <fcntl.h>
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

struct mapping {
	struct range range;
	bool writable, shared, file;
};

static void close_files(void)
{
	long keep = device_memory.file;
	struct rlimit limit = { 0 };

#ifdef SYS_close_range
	if ((!keep || !syscall(SYS_close_range, 0L, keep - 1, 0L)) &&
	    !syscall(SYS_close_range, keep + 1, (long)UINT32_MAX, 0L))
		return;
#endif
	getrlimit(RLIMIT_NOFILE, &limit);
	for (long file = 0; file < (long)MIN_OF(limit.rlim_cur, 65536); file++)
		if (file != keep)
			syscall(SYS_close, file);
}

static const char *take_hex(const char *text, uint64_t *number)
{
	for (*number = 0; *text != '-' && *text != ' '; text++)
		*number = *number * 16 + (uint64_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
	return text + 1;
}

/* A line of /proc/self/maps. */
static struct mapping parse_mapping(const char *line)
{
	struct mapping mapping;
	const char *access = take_hex(take_hex(line, &mapping.range.start), &mapping.range.end);

	mapping.writable = access[1] == 'w';
	mapping.shared = access[3] == 's';
	mapping.file = strchr(access, '/');
	return mapping;
}

static bool is_library(struct mapping mapping)
{
	return mapping.file && !mapping.shared;
}

static bool holds(struct range range, const void *address)
{
	return (uintptr_t)address >= range.start && (uintptr_t)address < range.end;
}

static void unmap(uint64_t start, uint64_t end)
{
	if (start < end)
		syscall(SYS_munmap, start, end - start);
}

/*
 * Drops the host's heaps, stacks and shared files. A kernel then faults on a host pointer, and
 * the host's later writes copy no pages. Libraries stay, with the zeroed data that follows each.
 */
static void drop_host_memory(struct range stack, const struct mailbox *mailbox)
{
	static char text[1 << 20];
	long file = syscall(SYS_openat, (long)AT_FDCWD, "/proc/self/maps", (long)O_RDONLY), got;
	const char *heap_top = (char *)syscall(SYS_brk, 0L) - 1;
	struct mapping previous = { 0 };
	size_t size = 0;

	while ((got = syscall(SYS_read, file, text + size, sizeof(text) - size)) > 0)
		size += (size_t)got;
	syscall(SYS_close, file);

	for (char *line = text, *end; (end = memchr(line, '\n', text + size - line));
	     line = end + 1) {
		struct mapping mapping;
		bool library_data;

		*end = '\0';
		mapping = parse_mapping(line);
		/* The heap may follow the program's own data, and be one mapping with it. */
		library_data = is_library(previous) && previous.range.end == mapping.range.start &&
			       !mapping.shared && !holds(mapping.range, heap_top);
		previous = mapping;
		if (is_library(mapping) || library_data || !mapping.writable ||
		    holds(mapping.range, mailbox) || holds(mapping.range, device_memory.table))
			continue;
		unmap(mapping.range.start, MIN_OF(mapping.range.end, stack.start));
		unmap(MAX_OF(mapping.range.start, stack.end), mapping.range.end);
	}
}

void isolate(pid_t host, struct range stack, const struct mailbox *mailbox)
{
	syscall(SYS_prctl, (long)PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L);
	if (syscall(SYS_getppid) != host)
		syscall(SYS_exit_group, 0L);
	syscall(SYS_prctl, (long)PR_SET_NAME, "npusim-device", 0L, 0L, 0L);
	close_files();
	if (!__sanitizer_print_stack_trace)
		drop_host_memory(stack, mailbox);
	syscall(SYS_mprotect, device_memory.table, device_memory.table_bytes, (long)PROT_READ);
}
