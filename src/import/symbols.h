/* Names for people: demangled symbols, and the source lines behind a stack's frames. */
#ifndef NPUINJECT_IMPORT_SYMBOLS_H
#define NPUINJECT_IMPORT_SYMBOLS_H

#include "import/index.h"
#include "import/run.h"

/* Returns the symbol itself when it is not a C++ name, or would come out too long. */
const char *demangle(struct obstack *pool, const char *symbol, bool with_parameters);

struct frame {
	const char *module; /* NULL: not in any file */
	uint64_t offset;    /* of the return address */
	const char *function;
	const char *file;
	unsigned line;	   /* 0: not known */
	const char *label; /* as much as is known, in a few words */
	const struct frame *inlined_in;
};

/* Remembers what it has looked up, for all processes of a run. Its results go in the run's pool. */
struct symbols {
	struct run *run;
	struct index modules;
	struct index frames;
	VECTOR(struct Dwfl *) sessions;
};

const struct frame *symbols_frame(struct symbols *symbols, struct trace_reader *reader,
				  uint64_t frame);

/* The first frame outside CANN's own libraries, or NULL when there is no such stack. */
const struct frame *symbols_site(struct symbols *symbols, struct trace_reader *reader,
				 uint32_t stack);

void symbols_release(struct symbols *symbols);

#endif
