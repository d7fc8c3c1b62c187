/* A model's tasks as a file for a trace viewer. As in CANN, the times only space them out. */
#include <unistd.h>

#include "sim/rt/graph.h"
#include "sim/rt/launch.h"

enum {
	SPACING_US = 10,
};

static void print_task(FILE *file, const struct stream *stream, uint32_t at)
{
	const struct task *task = stream->held.tasks[at];
	const char *type = task->type->name;

	fprintf(file, "{\"pid\":\"%d aclGraph\",\"tid\":\"stream%d\"", getpid(), stream->id);
	log_text(file, "name",
		 task->type == &kernel_type ? ((const struct kernel_task *)task)->name : type);
	fprintf(file,
		",\"ts\":%u,\"dur\":9.5,\"ph\":\"X\",\"args\":{\"Model Id\":%u,\"Stream Id\":%d,"
		"\"Task Id\":%u,\"Task Type\":\"%s\"}}",
		at * SPACING_US, stream->model->id, stream->id, task->id, type);
}

rtError_t sim_rtModelDebugJsonPrint(rtModel_t handle, const char *path, uint32_t flags)
{
	const struct model *model = handle;
	const char *separator = "";
	FILE *file;

	(void)flags;
	REQUIRE_FEATURE(HAS_CAPTURE);
	TRY(own_model(model));
	REQUIRE(path);
	file = fopen(path, "we");
	REQUIRE(file);
	fputs("[\n", file);
	FOR_MODEL_STREAMS(stream, model)
		for (uint32_t at = 0; at < stream->held.count; at++, separator = ",\n") {
			fputs(separator, file);
			print_task(file, stream, at);
		}
	fputs("\n]", file);
	fclose(file);
	return 0;
}
