/*
 * For tests that use the runtime through its public ABI. Each test is a process of its own.
 *
 * The api_ suites need nothing of the simulator. LD_LIBRARY_PATH points them at any runtime whose
 * first two devices are an Ascend910B1, as long as it does not try to run their empty kernels.
 */
#ifndef NPUINJECT_TESTS_SIM_FIXTURE_H
#define NPUINJECT_TESTS_SIM_FIXTURE_H

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "object_builder.h"
#include "sim/abi.h"
#include "unit.h"

void check_result(const char *file, int line, const char *call, int result, int wanted,
		  int last_error);

#define RESULT(call, wanted, last_error) \
	check_result(__FILE__, __LINE__, #call, call, wanted, last_error)
#define OK(call) RESULT(call, 0, 0)

/* Whether the code is also kept as the thread's last error tells these two apart. */
#define FAILS(call, code) RESULT(call, ACL_ERROR_RT_##code, ACL_ERROR_RT_##code)
#define FAILS_QUIETLY(call, code) RESULT(call, ACL_ERROR_RT_##code, 0)
#define ACL_REFUSES(call) RESULT(call, ACL_ERROR_INVALID_PARAM, 0)

/* Set by start(): a stream on device 0, and a vector kernel with the parameters 8, 4, 8. */
extern aclrtStream stream;
extern aclrtFuncHandle function;
extern aclrtBinHandle binary;

void start(void);
void start_on(const char *soc); /* on the simulator only */

/* An object with the kernels add_1, add_2, plain (no metadata), simt_3 and the mix kernel fused_7,
 * and a variable, table. */
rtDevBinary_t sample_object(void);
aclrtFuncHandle function_named(const char *name);

aclrtStream new_stream(void);
aclrtEvent new_event(uint32_t flags);
void *new_memory(size_t bytes);
void *new_pinned(size_t bytes);
uint64_t read_word(const void *device);
int launch(aclrtStream on);

/* Holds the stream until release(), which works from a stream of its own. */
aclrtNotify hold(aclrtStream held);
void release(aclrtNotify notify);

void begin_capture(aclrtStream captured); /* in global mode */
aclmdlRI end_capture(aclrtStream captured);
int32_t id_of(aclrtStream queried);

bool is_idle(aclrtStream queried);
bool is_held(aclrtStream queried); /* still busy after a while */
bool is_complete(aclrtEvent event);
void poll_until_complete(aclrtEvent event);
uint32_t last_task(void);
void in_thread(void (*body)(void));

#endif
