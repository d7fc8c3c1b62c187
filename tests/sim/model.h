/* For tests of what only the simulator has: kernels that run, virtual time, and the log. */
#ifndef NPUINJECT_TESTS_SIM_MODEL_H
#define NPUINJECT_TESTS_SIM_MODEL_H

#include "fixture.h"

#define MIB (UINT64_C(1) << 20)
#define WORD(pointer) ((uint64_t)(uintptr_t)(pointer))
#define WORDS(...) (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })

/* Launches a kernel of kernels.c. RUN also waits for it, and gives the result of that. */
#define QUEUE(on, name, blocks, ...) queue(on, name, blocks, WORDS(__VA_ARGS__))
#define RUN(name, ...) (QUEUE(stream, name, 1, __VA_ARGS__), aclrtSynchronizeStream(stream))

/* Like start(), with the log on and with kernels.c as the binary, for vector cores. */
void start_with_kernels(void);
void start_logging(void);

extern const char kernels_path[];

/* Read afresh at each call. */
rtDevBinary_t kernels_object(void);

void queue(aclrtStream on, const char *name, uint32_t blocks, uint64_t *args, size_t size);

/* A line of the log, counted from its end: 0 is the last. It lasts until the next call. */
const char *logged(size_t back);
uint64_t logged_number(size_t back, const char *key);
uint64_t logged_ns(size_t back);

#define LOGGED(back, text) \
	ck_assert_msg(strstr(logged(back), text), "no %s in %s", text, logged(back))

#endif
