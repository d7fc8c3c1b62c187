/*
 * Builds objects in the Ascend format, laid out as the vendor's linker does. Their code is zeros.
 * Link tests/unit/libobject_builder.la, which needs libc alone.
 */
#ifndef NPUINJECT_TESTS_OBJECT_BUILDER_H
#define NPUINJECT_TESTS_OBJECT_BUILDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECIPE_LIST_SIZE 16

/* A field left at zero leaves its record out; a symbol with no record gets no section. */
struct symbol_recipe {
	const char *name;
	size_t code_bytes; /* 64 by default */
	bool local, hidden, data;

	uint32_t kernel_type; /* 1 AI core, 2 cube, 3 vector, 4 and 5 mix */
	bool cross_core_sync;
	uint16_t cube_ratio, vector_ratio;
	bool has_entry;
	uint8_t entry_flag;
	uint64_t entry;
	uint32_t parameter_sizes[RECIPE_LIST_SIZE]; /* each is aligned to its size, up to 8 */
	uint16_t roles[RECIPE_LIST_SIZE];	    /* 2 input, 3 output, 4 workspace, 7 tiling */
	const void *raw_records;		    /* added after the others */
	size_t raw_size;
};

struct object_recipe {
	const struct symbol_recipe *symbols;
	size_t symbol_count;
	uint32_t machine_flags; /* those of a 910B vector kernel by default */
	uint32_t flags;		/* enum object_flag */
	bool big_endian;
};

/* The caller frees the result. Aborts when memory runs out. */
uint8_t *build_object(const struct object_recipe *recipe, size_t *size);

#endif
