/* Turns finished calls into trace records. */
#ifndef NPUINJECT_CORE_RECORD_H
#define NPUINJECT_CORE_RECORD_H

#include "core/call.h"

/* `whole` starts a record of `bytes`, whose trace_call is filled in here. */
void record_whole(const struct call *call, enum trace_type type, const struct trace_call *whole,
		  size_t bytes);

void record_plain(const struct call *call);
void record_stream_call(const struct call *call, enum trace_stream_action action,
			struct trace_link link);
void record_memory_call(const struct call *call, const struct memory_operation *memory);
void record_collective(const struct call *call, const struct trace_collective *collective);

/* Before a call that may block. `extra` ends the record. */
void record_entry(const struct call *call, enum trace_type type, const void *extra,
		  size_t extra_bytes);

/* Straight after the record of a launch. */
void record_task(const struct call *call, uint32_t id);

/* Takes from `annotation` all but the call and the stream. */
void record_annotation(const struct call *call, const struct trace_annotation *annotation);

#endif
