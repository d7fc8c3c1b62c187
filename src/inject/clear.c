#include "inject/clear.h"

#include <inttypes.h>

#include "base/log.h"
#include "cann/calls.h"

enum {
	/* Both kernels read whole steps of this size and leave out a shorter tail. */
	SWEEP_STEP = 512,
	/* After the buffer. The vendor's kernel takes its slice size through a pointer. */
	SLICE_CELL_BYTES = 64,
};

static uint64_t slice_bytes(const struct clearer *clearer)
{
	return clearer->bytes / clearer->blocks;
}

static bool try_method(struct clearer *clearer, const struct target *target,
		       enum clear_method method)
{
	uint64_t slice = slice_bytes(clearer);

	clearer->kernel = NULL;
	if (method == CLEAR_RUNTIME)
		return true;
	clearer->kernel = device_kernel_load(target, JOB_SWEEP, method);
	return clearer->kernel &&
	       (method != CLEAR_VENDOR || !cann_copy(clearer->buffer + clearer->bytes, &slice,
						     sizeof(slice), ACL_MEMCPY_HOST_TO_DEVICE));
}

bool clearer_open(struct clearer *clearer, const struct target *target, enum clear_method wanted)
{
	const struct chip *chip = &target->chip;
	int error;

	*clearer = (struct clearer){ .blocks = chip->cube_cores };
	if (!chip->l2_bytes || !chip->cube_cores) {
		log_once("cannot clear L2: this chip has none, or does not tell its size");
		return false;
	}
	clearer->bytes = ROUND_UP(chip->l2_bytes, (uint64_t)clearer->blocks * SWEEP_STEP);
	error = cann_allocate((void **)&clearer->buffer, clearer->bytes + SLICE_CELL_BYTES);
	if (error) {
		clearer->buffer = NULL;
		log_once("cannot clear L2: allocating %" PRIu64
			 " MiB on the device failed with error %d",
			 clearer->bytes >> 20, error);
		return false;
	}

	for (enum clear_method method = CLEAR_OWN; method <= CLEAR_RUNTIME; method++)
		if ((wanted == CLEAR_AUTO || wanted == method) &&
		    try_method(clearer, target, method)) {
			clearer->method = method;
			return true;
		}
	log_once("cannot clear L2: %s; try without --clear-method",
		 wanted == CLEAR_OWN
			 ? "our kernel is not built for this chip"
			 : "found no kernel of CANN's for this chip under ASCEND_HOME_PATH");
	clearer_close(clearer);
	return false;
}

void clearer_close(struct clearer *clearer)
{
	if (clearer->buffer)
		cann_free(clearer->buffer);
	*clearer = (struct clearer){ 0 };
}

unsigned clearer_tasks(const struct clearer *clearer)
{
	return clearer->method == CLEAR_RUNTIME ? CLEAR_MOST_TASKS : clearer->method != CLEAR_AUTO;
}

/* There and back, so that every byte is read whether or not writes take room in L2. */
static int swap_halves(const struct clearer *clearer, aclrtStream stream)
{
	size_t half = clearer->bytes / 2;
	int error = cann_queue_copy(clearer->buffer + half, clearer->buffer, half, stream);

	return error ? error
		     : cann_queue_copy(clearer->buffer, clearer->buffer + half, half, stream);
}

int clearer_queue(const struct clearer *clearer, aclrtStream stream)
{
	uintptr_t buffer = (uintptr_t)clearer->buffer;
	uint64_t arguments[] = { buffer, clearer->method == CLEAR_VENDOR ? buffer + clearer->bytes
									 : slice_bytes(clearer) };

	if (clearer->method == CLEAR_RUNTIME)
		return swap_halves(clearer, stream);
	return device_kernel_launch(clearer->kernel, clearer->blocks, stream, arguments,
				    sizeof(arguments));
}
