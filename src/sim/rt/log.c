/* What the device really did, as JSON Lines. Each line is one write, made as its task ends. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/rt/graph.h"

static int log_file = -1;

static char *expand_path(const char *pattern)
{
	char *path = NULL;
	size_t size;
	FILE *text = open_memstream(&path, &size);

	if (!text)
		return NULL;
	for (; *pattern; pattern++) {
		if (pattern[0] == '%' && pattern[1] == 'p') {
			fprintf(text, "%d", getpid());
			pattern++;
		} else {
			fputc(*pattern, text);
		}
	}
	fclose(text);
	return path;
}

int log_open(void)
{
	char *path;

	if (!settings.log || log_file >= 0)
		return 0;
	path = expand_path(settings.log);
	REQUIRE_MEMORY(path);
	log_file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
	if (log_file < 0)
		say("NPUSIM_LOG: cannot write %s: %s", path, strerror(errno));
	free(path);
	return log_file < 0 ? ACL_ERROR_RT_INTERNAL_ERROR : 0;
}

void log_text(FILE *line, const char *key, const char *text)
{
	fprintf(line, ",\"%s\":\"", key);
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at == '"' || *at == '\\')
			fprintf(line, "\\u%04x", *at);
		else
			fputc(*at, line);
	}
	fputc('"', line);
}

void log_bytes(FILE *line, const char *key, const uint8_t *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";

	fprintf(line, ",\"%s\":\"", key);
	for (size_t at = 0; at < size; at++) {
		fputc(digits[bytes[at] >> 4], line);
		fputc(digits[bytes[at] & 0xf], line);
	}
	fputc('"', line);
}

static void describe_held(const struct task *task, FILE *line)
{
	const struct stream *stream = task->stream;

	fprintf(line, ",\"model\":%u,\"replay\":%" PRIu64, stream->model->id,
		stream->model->replays);
	if (stream->held.role)
		fprintf(line, ",\"captured_from\":%d", stream->held.captured_from);
	if (task->op_info.bytes)
		log_bytes(line, "op_info", task->op_info.bytes, task->op_info.size);
	if (task->extend_info.bytes)
		log_bytes(line, "extend_info", task->extend_info.bytes, task->extend_info.size);
}

void log_task(const struct task *task)
{
	char *text = NULL;
	size_t size = 0;
	FILE *line;

	if (log_file < 0)
		return;
	line = open_memstream(&text, &size);
	if (line) {
		fprintf(line,
			"{\"type\":\"%s\",\"device\":%d,\"stream\":%d,\"task\":%u,\"tid\":%d,"
			"\"start_ns\":%" PRIu64 ",\"end_ns\":%" PRIu64 ",\"result\":%d",
			task->type->name, task->stream->context->device->id, task->stream->id,
			task->id, task->tid, task->start_ns, task->end_ns, task->result);
		if (task->is_held)
			describe_held(task, line);
		if (task->type->describe)
			task->type->describe(task, line);
		fputs("}\n", line);
		fclose(line);
	}
	if (!text || write(log_file, text, size) != (ssize_t)size)
		say_once("NPUSIM_LOG: tasks are missing from the log: %s", strerror(errno));
	free(text);
}
