/*
 * How the runtime gets from an object's symbols and metadata to kernels, names and tiling keys.
 * Needs libc alone, so that the preloaded library can follow the same rules as the command.
 */
#ifndef NPUINJECT_OBJECT_NAMING_H
#define NPUINJECT_OBJECT_NAMING_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The runtime passes over a symbol that does not fit in this, with its NUL. */
#define KERNEL_NAME_SIZE 4096

/* The records of the whole object; those of a symbol are in a section named PREFIX + symbol. */
#define META_SECTION ".ascend.meta"
#define META_SECTION_PREFIX META_SECTION "."

/* What an object has when it is built with <npuinject/rpc.h>. */
#define RPC_LINK_SYMBOL "npuinject_rpc_link"

#define EM_ASCEND 0x1029

enum mix_half {
	HALF_NONE,
	HALF_CUBE,
	HALF_VECTOR,
};

/* Record types in a symbol's section. */
enum meta_type {
	META_KERNEL_TYPE = 1,
	META_CROSS_CORE_SYNC = 2,
	META_RATIO = 3,
	META_ARGUMENTS = 4,
	META_ARGUMENT = 5, /* nested in META_ARGUMENTS */
	META_STACK_BYTES = 8,
	META_ENTRY = 14,
	META_PARAMETER_SUMMARY = 16,
	META_PARAMETER = 17,
	META_SCHEDULE_MODE = 18,
};

/* The record type in the object's section that holds the number of a flag. */
#define META_OBJECT_FLAG 4

/* A run of records, or the payload of one. */
struct meta_span {
	const uint8_t *bytes;
	size_t size;
	bool big_endian;
};

struct meta_record {
	uint16_t type;
	struct meta_span payload;
};

enum entry_state {
	ENTRY_KEYED,
	ENTRY_DISABLED, /* the kernel cannot be looked up by key */
	ENTRY_INVALID,	/* the runtime refuses the object */
};

/* Whether the runtime takes this entry of the first SHT_SYMTAB for a kernel, or half of one. */
bool symbol_is_kernel(const Elf64_Sym *symbol);

/*
 * Turns a symbol into its kernel's name, in place, by removing the mix marker. Says which it was.
 */
enum mix_half strip_mix_marker(char *symbol);

/* The key that a kernel's name, without its mix marker, ends in; else 0. */
uint64_t tiling_key_of_name(const char *name);

/* Takes the next record off a run. False at its end, and at a record that overruns it. */
bool meta_next(struct meta_span *records, struct meta_record *record);

/* The same for the payload of META_ARGUMENTS, whose records have a format of their own. */
bool meta_next_nested(struct meta_span *records, struct meta_record *record);

/* An integer of up to 8 bytes; 0 when it does not lie within the span. */
uint64_t meta_integer(struct meta_span span, size_t offset, size_t size);

/* Reads the payload of META_ENTRY. With ENTRY_KEYED, replaces the key that the name gave. */
enum entry_state meta_entry(struct meta_span payload, uint64_t *key);

#endif
