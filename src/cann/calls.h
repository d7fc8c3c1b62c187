/*
 * The runtime calls that we make ourselves. Each uses the ACL layer where it is there and the rt
 * layer otherwise: older releases lack some ACL functions, and some programs load only libruntime.
 * Each returns the runtime's code, or ACL_ERROR_RT_FEATURE_NOT_SUPPORT when neither layer has it.
 */
#ifndef NPUINJECT_CANN_CALLS_H
#define NPUINJECT_CANN_CALLS_H

#include "cann/abi.h"
#include "cann/chip.h"

int cann_current_context(aclrtContext *context);
int cann_set_context(aclrtContext context);
int cann_current_device(int32_t *device);
int cann_soc_name(char *name, uint32_t size);

/* From the table, or as far as the runtime tells for a chip that is newer. */
void cann_describe_chip(const char *soc, int32_t device, struct chip *chip);

/* The thread's last error; 0 when there is none. Taking it clears it. */
int cann_last_error(bool take);

/* Takes a failure of ours out of the thread's last error, as the queries here do. Returns it. */
int cann_unnoticed(int error);

/* The id of the task that this thread queued last. False when the runtime will not say. */
bool cann_last_task(uint32_t *task);

int cann_default_stream(aclrtStream *stream);
int cann_stream_id(aclrtStream stream, int32_t *id);
int cann_create_stream(aclrtStream *stream);
int cann_synchronize(aclrtStream stream, int32_t timeout_ms);
bool cann_stream_is_idle(aclrtStream stream);
int cann_synchronize_device(void);
bool cann_stream_is_busy(aclrtStream stream); /* one that has failed is neither */
int cann_write_value(uint64_t *address, uint64_t value, aclrtStream stream);
int cann_destroy_stream(aclrtStream stream);

/* The model that the stream is capturing into, or NULL. Only on a chip that can capture. */
int cann_capture_of(aclrtStream stream, aclmdlRI *model);

/*
 * A capture refuses blocking copies from every thread that is not in the relaxed mode. A chip that
 * has no captures refuses that mode, so the program's threads take it only when it is `needed`.
 */
struct relaxation {
	bool taken;
	aclmdlRICaptureMode before;
};

struct relaxation cann_relax(bool needed);
void cann_end_relaxation(struct relaxation relaxation);

int cann_function_name(aclrtFuncHandle function, char *name, uint32_t size);
int cann_function_of_symbol(const void *symbol, aclrtFuncHandle *function);
int cann_parameter_count(const void *function, size_t *count);
int cann_parameter(const void *function, size_t index, size_t *offset, size_t *size);

int cann_create_timing_event(aclrtEvent *event);
int cann_destroy_event(aclrtEvent event);
int cann_record_event(aclrtEvent event, aclrtStream stream);
int cann_query_event(aclrtEvent event, bool *complete);
int cann_elapsed_ms(aclrtEvent start, aclrtEvent stop, float *ms);
int cann_timestamp_us(aclrtEvent event, uint64_t *us);

int cann_create_notify(int32_t device, aclrtNotify *notify);
int cann_destroy_notify(aclrtNotify notify);
int cann_record_notify(aclrtNotify notify, aclrtStream stream);
int cann_wait_notify(aclrtNotify notify, aclrtStream stream, uint32_t seconds);

int cann_allocate(void **memory, size_t bytes);
int cann_free(void *memory);
int cann_allocate_host(void **memory, size_t bytes);
int cann_free_host(void *memory);
bool cann_cores_cannot_map(int32_t device); /* false too when the driver cannot tell */
int cann_map_host(void *memory, size_t bytes, void **device_address);
int cann_unmap_host(void *memory);
/* On the current device. A release before 9.1 gives only the object's address, hence `offset`. */
int cann_find_global(void *binary, const char *name, uint64_t offset, void **address);
/* The first four kinds are the same in both layers. */
int cann_copy(void *to, const void *from, size_t bytes, aclrtMemcpyKind kind);
int cann_queue_transfer(void *to, const void *from, size_t bytes, aclrtMemcpyKind kind,
			aclrtStream stream);
int cann_queue_copy(void *to, const void *from, size_t bytes, aclrtStream stream);
int cann_fill(void *to, uint8_t value, size_t bytes);
int cann_describe_pointer(const void *pointer, aclrtPtrAttributes *attributes);

#endif
