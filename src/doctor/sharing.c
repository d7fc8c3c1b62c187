/* The probes of what the host sees of a kernel's stores: after it, and while it runs. */
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "core/symbols.h"
#include "doctor/probe.h"
#include "inject/guard.h"
#include "rpc/mailbox.h"

enum {
	GUARD_BYTES = 4096,
	GUARD_PATTERN = 0x7fc5,
	STRAY_AT = 1032,
	ROUNDS = 20,
	PATIENCE_SECONDS = 3,
	IDLE_NAP_US = 20,
};

/* Each block makes so many calls, then stores into its line how many were answered right. */
static void launch_probe(const struct rig *rig, uint32_t blocks, void *lines, uint64_t rounds)
{
	uint64_t arguments[] = { (uintptr_t)lines, rounds };

	MUST(device_kernel_launch(need_kernel(rig, JOB_PROBE), blocks, rig->stream, arguments,
				  sizeof(arguments)));
}

/* With one of ours if it is built, since a scalar store is the likeliest to go unseen. */
static void store_astray(const struct rig *rig, void *address)
{
	if (device_kernel_load(&rig->target, JOB_PROBE, CLEAR_OWN))
		launch_probe(rig, 1, address, 0);
	else
		MUST(cann_copy(address, &(uint64_t){ 0 }, sizeof(uint64_t),
			       ACL_MEMCPY_HOST_TO_DEVICE));
}

static void expect_damage(const struct rig *rig, const struct guard_reader *reader,
			  struct guard_reading *reading, uint64_t bytes, const char *otherwise)
{
	static const char remedy[] =
		"Do not trust check's memory findings, or their absence. " PLEASE_REPORT;
	struct guard_damage damage;

	reading->ticket++;
	MUST(guard_queue(reader, reading, rig->stream));
	finish(rig);
	if (!guard_has_arrived(reader, reading) || !guard_collect(reader, reading, &damage))
		fail(remedy, "what the guard kernel stored did not arrive");
	if (bytes ? damage.first != reading->spans->start + STRAY_AT ||
			    damage.end != damage.first + bytes
		  : damage.end != 0)
		fail(remedy, "%s", otherwise);
}

void probe_guards(struct rig *rig)
{
	struct guard_span span = { .pattern = GUARD_PATTERN };
	struct guard_reading reading = { .spans = &span, .count = 1, .repaints = true };
	struct guard_reader reader;

	open_device(rig);
	span.start = (uintptr_t)device_memory(GUARD_BYTES);
	span.end = span.start + GUARD_BYTES;
	if (!guard_reader_open(&reader, &rig->target))
		unavailable("Try again when the device is free.",
			    "there is no memory for the results");
	MUST(cann_allocate_host((void **)&reading.room,
				GUARD_LINE + guard_room(&reader, &span, true)));
	MUST(guard_paint(&span));

	expect_damage(rig, &reader, &reading, 0, "a guard that nothing wrote reads as damaged");
	store_astray(rig, (void *)(span.start + STRAY_AT));
	expect_damage(rig, &reader, &reading, sizeof(uint64_t), "a store into a guard is not seen");
	expect_damage(rig, &reader, &reading, 0, "a guard stays damaged after it is painted again");
	pass("a stray store is found to the byte, %s",
	     reader.kernel ? "by our kernel" : "by copies");
}

static void ignore_kernel(struct binary *binary, const char *name, uint64_t tiling_key)
{
	(void)binary, (void)name, (void)tiling_key;
}

static void connect_probe(const struct rig *rig, const struct mailbox *mailbox)
{
	const struct device_kernel *kernel = need_kernel(rig, JOB_PROBE);
	uint64_t *link;

	if (kernel->launch_api == API_rtKernelLaunch)
		unavailable("Use a later CANN.",
			    "this one cannot launch through a function handle");
	MUST(link_locate(kernel->binary,
			 symbols_list(kernel->image, kernel->image_bytes, ignore_kernel, NULL),
			 &link));
	MUST(link_write(link, mailbox, 1, seconds_to_ns(PATIENCE_SECONDS)));
}

/* Each call and its answer are a length and one word, and so fit a packet. */
static bool serve_increment(const struct mailbox *mailbox, struct npu_rpc_port *port)
{
	uint64_t bytes = 0, word = 0;

	if (!npu_rpc_owns(port))
		return false;
	MUST(mailbox_fetch_slot(mailbox, port));
	npu_rpc_try_get(port, &bytes);
	npu_rpc_try_get(port, &word);
	npu_rpc_end_message(port);
	npu_rpc_try_put(port, bytes);
	npu_rpc_try_put(port, word + 1);
	npu_rpc_end_message(port);
	MUST(mailbox_publish(mailbox, port, true));
	return true;
}

/* Returns how many cores called. */
static unsigned serve_to_the_end(const struct rig *rig, const struct mailbox *mailbox)
{
	struct npu_rpc_port ports[NPU_RPC_PORTS];
	bool called[NPU_RPC_PORTS] = { 0 };
	unsigned cores = 0;

	for (size_t at = 0; at < NPU_RPC_PORTS; at++)
		npu_rpc_attach(&ports[at], mailbox->words, at, NPU_RPC_HOST);
	for (; cann_stream_is_busy(rig->stream); usleep(IDLE_NAP_US)) {
		MUST(mailbox_fetch_flags(mailbox));
		for (size_t at = 0; at < NPU_RPC_PORTS; at++)
			if (serve_increment(mailbox, &ports[at])) {
				cores += !called[at];
				called[at] = true;
			}
	}
	finish(rig);
	return cores;
}

static void probe_mailbox(struct rig *rig, enum mailbox_place place, const char *remedy)
{
	static uint64_t lines[NPU_RPC_PORTS][NPU_RPC_LINE];
	struct mailbox mailbox;
	uint64_t answered = 0;
	uint32_t blocks, cores;
	void *results;
	int error;

	open_device(rig);
	blocks = MIN_OF(MAX_OF(2 * rig->target.chip.cube_cores, 1U), (uint32_t)NPU_RPC_PORTS);
	error = mailbox_open(&mailbox, &rig->target.chip, rig->target.device, place);
	if (error)
		unavailable("One place that passes is enough.",
			    "that memory cannot be shared (error %d)", error);
	results = device_memory(sizeof(lines));
	MUST(cann_copy(results, lines, sizeof(lines), ACL_MEMCPY_HOST_TO_DEVICE));
	connect_probe(rig, &mailbox);
	launch_probe(rig, blocks, results, ROUNDS);
	cores = serve_to_the_end(rig, &mailbox);

	MUST(cann_copy(lines, results, sizeof(lines), ACL_MEMCPY_DEVICE_TO_HOST));
	for (uint32_t block = 0; block < blocks; block++)
		answered += lines[block][0];
	if (answered != (uint64_t)blocks * ROUNDS)
		fail(remedy,
		     "a running kernel and the host do not see each other's stores: %" PRIu64
		     " of %u calls were answered",
		     answered, blocks * ROUNDS);
	pass("all %" PRIu64 " calls from %u cores were answered", answered, cores);
}

void probe_host_mailbox(struct rig *rig)
{
	probe_mailbox(rig, MAILBOX_HOST, "Use --mailbox device, if that passes.");
}

void probe_device_mailbox(struct rig *rig)
{
	probe_mailbox(rig, MAILBOX_DEVICE,
		      "Use --mailbox host, if that passes; else leave <npuinject/rpc.h> out.");
}
