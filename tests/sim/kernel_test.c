#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model.h"

static uint64_t *words;

static void begin(void)
{
	start_with_kernels();
	words = new_memory(4096);
}

START_TEST(a_store_needs_a_flush)
{
	begin();
	OK(RUN("store", WORD(words), 7, false));
	OK(RUN("store", WORD(words + 1), 8, true));
	ck_assert(read_word(words) == 0 && read_word(words + 1) == 8);
}
END_TEST

START_TEST(blocks_that_share_a_line_overwrite_each_other)
{
	begin();
	QUEUE(stream, "number_blocks", 2, WORD(words), 1);
	QUEUE(stream, "number_blocks", 2, WORD(words + 8), 8);
	OK(aclrtSynchronizeStream(stream));
	ck_assert(read_word(words) == 0 && read_word(words + 1) == 201);
	ck_assert(read_word(words + 8) == 200 && read_word(words + 16) == 201);
}
END_TEST

START_TEST(dma_bypasses_the_scalar_cache)
{
	begin();
	OK(RUN("store", WORD(words + 4), 9, true));
	OK(RUN("read_stale", WORD(words), WORD(words + 8)));
	ck_assert(read_word(words + 8) == 0 && read_word(words + 9) == 9);
}
END_TEST

START_TEST(a_kernel_has_data_and_many_parameters)
{
	void *counter;

	begin();
	OK(RUN("count", WORD(words), 1));
	OK(aclrtBinaryGetGlobal(binary, "second", &counter, NULL));
	ck_assert_int_eq(read_word(counter), 21);
	OK(RUN("count", WORD(words), 1));
	OK(RUN("tenth", WORD(words + 1), 1, 1, 1, 1, 1, 1, 1, 1, 5));
	ck_assert(read_word(words) == 22 && read_word(words + 1) == 5008);
}
END_TEST

START_TEST(both_halves_of_a_mix_kernel_run)
{
	begin();
	OK(RUN("both_5", WORD(words)));
	ck_assert(read_word(words) == 1 && read_word(words + 1) == 2);
	LOGGED(0, "\"kernel\":\"both_5\",\"tiling_key\":5,");
	FAILS(RUN("both_5", 0), AICORE_EXCEPTION);
}
END_TEST

START_TEST(arguments_arrive_by_every_route)
{
	uint64_t block[6] = { 0, 0, 32, 77 }, value = 5, yes = true;
	void *values[] = { &words, &value, &yes };
	uint64_t *device_args;
	aclrtNotify notify;

	begin();
	block[0] = WORD(words);
	OK(aclrtLaunchKernelWithHostArgs(function_named("copy"), 1, stream, NULL, block,
					 sizeof(block), &(aclrtPlaceHolderInfo){ 8, 16 }, 1));
	OK(aclrtLaunchKernelWithArgsArray(function_named("store"), 1, stream, NULL, values));
	OK(aclrtSynchronizeStream(stream));
	ck_assert(read_word(words) == 5 && read_word(words + 1) == 77);

	/* Those on the device are read when the kernel runs. */
	device_args = new_memory(64);
	notify = hold(stream);
	OK(aclrtLaunchKernel(function_named("store_directly"), 1, device_args, 16, stream));
	OK(aclrtMemcpy(device_args, 64, WORDS(WORD(words), 6), ACL_MEMCPY_HOST_TO_DEVICE));
	release(notify);
	OK(aclrtSynchronizeStream(stream));
	ck_assert_int_eq(read_word(words), 6);
	OK(aclrtLaunchKernel(function_named("store_directly"), 1, block, 16, stream));
	FAILS(aclrtSynchronizeStream(stream), VECTOR_CORE_EXCEPTION);
}
END_TEST

#define FAULTS(...) FAILS(RUN(__VA_ARGS__), VECTOR_CORE_EXCEPTION)

START_TEST(a_fault_fails_one_synchronize)
{
	uint64_t *elsewhere, *freed;

	begin();
	freed = new_memory(64);
	OK(RUN("store_directly", WORD(freed), 1));
	OK(aclrtSetDevice(1));
	elsewhere = new_memory(64);
	OK(aclrtSetDevice(0));
	OK(aclrtFree(freed));

	FAULTS("store_directly", WORD(freed), 1);
	ck_assert_int_eq(logged_number(0, "result"), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
	FAULTS("store_directly", 0, 1);
	FAULTS("store_directly", WORD(words) + 65536, 1);
	FAULTS("store_directly", WORD(elsewhere), 1);
	FAULTS("store", WORD(&freed), 1, true);
	FAULTS("store", WORD(words) + 4, 1, true);
	FAULTS("copy", WORD(words), WORD(words), 33);
	FAULTS("copy", WORD(words), WORD(words) + 65536 - 32, 64);
	FAULTS("trap", 0);
	OK(aclrtSynchronizeStream(stream));
	OK(RUN("store_directly", WORD(words), 3));
	ck_assert_int_eq(read_word(words), 3);
}
END_TEST

START_TEST(a_kernel_cannot_reach_the_hosts_memory)
{
	uint64_t *heap = calloc(1, 8), stack = 0;

	/* Under a sanitizer the device process keeps its copy of that memory. */
	int fault = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace")
			    ? 0
			    : ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;

	begin();
	RESULT(RUN("store_directly", WORD(heap), 1), fault, fault);
	RESULT(RUN("store_directly", WORD(&stack), 1), fault, fault);
	ck_assert(!*heap && !stack);
	free(heap);
}
END_TEST

START_TEST(a_free_does_not_wait_for_kernels)
{
	aclrtNotify notify;

	begin();
	notify = hold(stream);
	QUEUE(stream, "store", 1, WORD(words), 1, true);
	QUEUE(stream, "work", 1, 0);
	OK(aclrtFree(words));
	release(notify);
	FAILS(aclrtSynchronizeStream(stream), VECTOR_CORE_EXCEPTION);
	LOGGED(0, "\"result\":0,\"kernel\":\"work\"");
}
END_TEST

START_TEST(polling_leaves_the_error_to_the_program)
{
	aclrtEvent event;

	begin();
	event = new_event(ACL_EVENT_TIME_LINE);
	QUEUE(stream, "trap", 1, 0);
	OK(aclrtRecordEvent(event, stream));
	poll_until_complete(event);
	OK(aclrtSynchronizeEvent(event));
	FAILS(aclrtSynchronizeDevice(), VECTOR_CORE_EXCEPTION);
}
END_TEST

START_TEST(a_context_can_stop_on_failure)
{
	aclrtEventRecordedStatus status;
	aclrtNotify notify;
	aclrtEvent event;

	begin();
	event = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
	notify = hold(stream);
	QUEUE(stream, "trap", 1, 0);
	QUEUE(stream, "store_directly", 1, WORD(words), 1);
	release(notify);
	FAILS(aclrtSynchronizeStream(stream), VECTOR_CORE_EXCEPTION);
	FAILS(aclrtSynchronizeStream(stream), VECTOR_CORE_EXCEPTION);
	FAILS(aclrtQueryEventStatus(event, &status), VECTOR_CORE_EXCEPTION);
	FAILS(launch(NULL), VECTOR_CORE_EXCEPTION);
	ck_assert_int_eq(read_word(words), 0);
}
END_TEST

START_TEST(a_hang_ends_at_the_time_out)
{
	begin();
	OK(aclrtSetOpExecuteTimeOutWithMs(30));
	FAILS(RUN("spin_until_set", WORD(words)), VECTOR_CORE_TIMEOUT);
	OK(aclrtSetOpExecuteTimeOut(100));
	OK(RUN("store_directly", WORD(words), 1));
}
END_TEST

START_TEST(a_hang_stops_no_other_stream)
{
	aclrtStream doomed;

	begin();
	QUEUE(stream, "spin_until_set", 1, WORD(words));
	QUEUE(NULL, "store", 1, WORD(words), 1, true);
	OK(aclrtSynchronizeStream(stream));

	doomed = new_stream();
	QUEUE(doomed, "spin_until_set", 1, WORD(words + 8));
	ck_assert(is_held(doomed));
	OK(aclrtDestroyStreamForce(doomed));
	LOGGED(0, "\"result\":107023");
}
END_TEST

START_TEST(the_host_faults_on_device_memory)
{
	pid_t child;
	int status;

	begin();
	ck_assert_uint_eq(WORD(words) >> 32, 0x12c0);
	child = fork();
	if (!child) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		signal(SIGSEGV, SIG_DFL);
		_exit((int)*(volatile uint64_t *)words);
	}
	waitpid(child, &status, 0);
	ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}
END_TEST

START_TEST(the_device_process_is_hidden)
{
	sigset_t signals;
	int ends[2];
	char byte;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	ck_assert(!pipe(ends));
	begin();
	OK(RUN("work", 0));
	close(ends[1]);
	ck_assert_int_eq(read(ends[0], &byte, 1), 0);
	/* qemu-user has only ordinary children. */
	if (getenv("EMULATED"))
		return;
	ck_assert(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
	OK(aclrtSetOpExecuteTimeOutWithMs(1));
	FAILS(RUN("spin_until_set", WORD(words)), VECTOR_CORE_TIMEOUT);
	sigpending(&signals);
	ck_assert(!sigismember(&signals, SIGCHLD));
}
END_TEST

/* The only child of any thread of the process. */
static pid_t device_process(pid_t host)
{
	DIR *processes = opendir("/proc");
	pid_t found = 0;

	ck_assert_ptr_nonnull(processes);
	for (struct dirent *entry; !found && (entry = readdir(processes));) {
		char path[300], line[512] = "", *rest;
		FILE *file;

		snprintf(path, sizeof(path), "/proc/%s/stat", entry->d_name);
		file = fopen(path, "r");
		if (!file)
			continue;
		rest = fgets(line, sizeof(line), file) ? strrchr(line, ')') : NULL;
		if (rest && strtol(rest + 4, NULL, 10) == host)
			found = (pid_t)strtol(line, NULL, 10);
		fclose(file);
	}
	closedir(processes);
	ck_assert_int_gt(found, 0);
	return found;
}

START_TEST(the_device_process_dies_with_its_host)
{
	int ready[2];
	pid_t host, device;
	char byte;

	ck_assert(!pipe(ready));
	host = fork();
	if (!host) {
		begin();
		OK(RUN("work", 0));
		QUEUE(stream, "spin_until_set", 1, WORD(words));
		close(ready[1]);
		pause();
	}
	close(ready[1]);
	ck_assert_int_eq(read(ready[0], &byte, 1), 0);
	device = device_process(host);
	kill(host, SIGKILL);
	waitpid(host, NULL, 0);
	/* Even as a zombie that nobody reaps, it has no program any more. */
	for (char path[64], target[8]; snprintf(path, sizeof(path), "/proc/%d/exe", device) &&
				       readlink(path, target, sizeof(target)) > 0;)
		usleep(1000);
}
END_TEST

START_TEST(a_killed_device_process_is_replaced)
{
	begin();
	OK(RUN("work", 0));
	kill(device_process(getpid()), SIGKILL);
	FAULTS("spin_until_set", WORD(words));
	OK(RUN("work", 0));
}
END_TEST

START_TEST(a_forked_child_is_refused_and_harmless)
{
	pid_t child;
	int status;

	begin();
	OK(RUN("store", WORD(words), 4, true));
	child = fork();
	if (!child)
		_exit(aclrtFree(words) != ACL_ERROR_RT_INTERNAL_ERROR);
	waitpid(child, &status, 0);
	ck_assert(!status && read_word(words) == 4);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_store_needs_a_flush);
	tcase_add_test(tests, blocks_that_share_a_line_overwrite_each_other);
	tcase_add_test(tests, dma_bypasses_the_scalar_cache);
	tcase_add_test(tests, a_kernel_has_data_and_many_parameters);
	tcase_add_test(tests, both_halves_of_a_mix_kernel_run);
	tcase_add_test(tests, arguments_arrive_by_every_route);
	tcase_add_test(tests, a_fault_fails_one_synchronize);
	tcase_add_test(tests, a_kernel_cannot_reach_the_hosts_memory);
	tcase_add_test(tests, a_free_does_not_wait_for_kernels);
	tcase_add_test(tests, polling_leaves_the_error_to_the_program);
	tcase_add_test(tests, a_context_can_stop_on_failure);
	tcase_add_test(tests, a_hang_ends_at_the_time_out);
	tcase_add_test(tests, a_hang_stops_no_other_stream);
	tcase_add_test(tests, the_host_faults_on_device_memory);
	tcase_add_test(tests, the_device_process_is_hidden);
	tcase_add_test(tests, the_device_process_dies_with_its_host);
	tcase_add_test(tests, a_killed_device_process_is_replaced);
	tcase_add_test(tests, a_forked_child_is_refused_and_harmless);
}
