#include "monitor/spare.h"

#include "core/duty.h"
#include "trace/writer.h"

static uint64_t prepare(uint64_t now_ns)
{
	(void)now_ns;
	trace_prepare_spare();
	return DUTY_IDLE;
}

void spare_order(void)
{
	static struct duty duty = { .run = prepare };

	if (duty_start(&duty))
		duty_wake(&duty);
}
