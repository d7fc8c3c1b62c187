#include "sim/device/core.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/macros.h"
#include "sim/device/memory.h"

enum {
	MAX_VIEWS = 1024,
	VIEW_BYTES = 16 << 20,
	/* As many interleaved streams of accesses as this are each kept as one range. */
	OPEN_ACCESSES = 8,
};

struct mailbox *box;
static ucontext_t between_jobs;

/* The parts of device memory that this process has mapped. */
static struct range views[MAX_VIEWS];
static size_t view_count;

static void drop_views(void)
{
	while (view_count) {
		const struct range *view = &views[--view_count];

		syscall(SYS_munmap, view->start, view->end - view->start);
	}
}

static char *put_number(char *before, long number)
{
	do
		*--before = (char)('0' + number % 10);
	while (number /= 10);
	return before;
}

static char *put_text(char *before, const char *text)
{
	for (size_t left = strlen(text); left;)
		*--before = text[--left];
	return before;
}

/* The host opened it after this process began, to import another program's memory. */
static long open_host_file(int file)
{
	char path[64] = "", *start = put_number(path + sizeof(path) - 1, file);

	start = put_number(put_text(start, "/fd/"), syscall(SYS_getppid));
	return syscall(SYS_openat, (long)AT_FDCWD, put_text(start, "/proc/"), (long)O_RDWR);
}

static bool add_view(uint64_t address)
{
	uint64_t start = address / DEVICE_PAGE * DEVICE_PAGE;
	struct extent_in_file run;
	long file, mapped;

	if (!memory_is_mapped(address, 1, box->job.device))
		return false;
	if (view_count == MAX_VIEWS)
		drop_views();
	run = memory_run(start, MIN_OF(VIEW_BYTES, device_memory.window.end - start));
	views[view_count++] = (struct range){ start, start + run.bytes };
	file = run.file == device_memory.file ? run.file : open_host_file(run.file);
	mapped = syscall(SYS_mmap, start, run.bytes, (long)(PROT_READ | PROT_WRITE | PROT_EXEC),
			 (long)(MAP_SHARED | MAP_FIXED), file, run.offset);
	if (run.file != device_memory.file)
		syscall(SYS_close, file);
	return mapped == (long)start;
}

noreturn void core_fail(enum fault fault, uint64_t address)
{
	box->outcome.fault = fault;
	box->outcome.block = running ? running->index : 0;
	box->outcome.address = address;
	mailbox_pass(box, TURN_HOST);
	setcontext(&between_jobs);
	__builtin_unreachable();
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
	uint64_t address = (uintptr_t)info->si_addr;

	(void)context;
	if (signal == SIGSEGV && add_view(address))
		return;
	core_fail(signal == SIGSEGV || signal == SIGBUS ? FAULT_ADDRESS : FAULT_INSTRUCTION,
		  address);
}

static void catch_faults(void)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };
	static char stack[1 << 17];
	struct sigaction action = {
		.sa_sigaction = on_fault,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER,
	};
	sigset_t others;

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigfillset(&others);
	for (size_t at = 0; at < ARRAY_SIZE(signals); at++) {
		sigaction(signals[at], &action, NULL);
		sigdelset(&others, signals[at]);
	}
	sigprocmask(SIG_SETMASK, &others, NULL);
}

static void await_turn(void)
{
	for (enum turn turn; (turn = box->turn) != TURN_CORE;)
		mailbox_doze(box, turn, NULL);
}

void core_tell_host(enum turn turn)
{
	mailbox_pass(box, turn);
	await_turn();
}

void core_access(const void *address, uint32_t bytes, bool write)
{
	struct range range = { (uintptr_t)address, (uintptr_t)address + bytes };

	if (!memory_is_mapped(range.start, bytes, box->job.device))
		core_fail(FAULT_ADDRESS, range.start);
	/* Polls are free, or a kernel's time would follow from how long it really waited. */
	if (!write && running->polling)
		return;
	for (uint32_t back = 1; back <= MIN_OF(box->access_count, OPEN_ACCESSES); back++) {
		struct access *open = &box->accesses[box->access_count - back];

		if (open->write == write && open->range.end == range.start) {
			open->range.end = range.end;
			return;
		}
	}
	if (box->access_count == MAX_ACCESSES)
		core_tell_host(TURN_DRAIN);
	box->accesses[box->access_count++] = (struct access){ range, write };
}

static void run_job(const struct job *job)
{
	static uint64_t seen_unmaps;
	static int seen_device;
	uint64_t unmaps = device_memory.table->unmaps;

	if (unmaps != seen_unmaps || job->device != seen_device)
		drop_views();
	seen_unmaps = unmaps;
	seen_device = job->device;

	blocks_run(job);
}

noreturn void core_main(struct mailbox *mailbox)
{
	box = mailbox;
	catch_faults();
	getcontext(&between_jobs);
	for (;;) {
		await_turn();
		run_job(&box->job);
		mailbox_pass(box, TURN_HOST);
	}
}
