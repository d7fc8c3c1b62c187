/* Lists the kernels of an object without libelf, which must not be loaded into the program. */
#ifndef NPUINJECT_CORE_SYMBOLS_H
#define NPUINJECT_CORE_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

struct binary;

/* The name has no mix marker, so the halves of a mix kernel are two visits. */
typedef void symbol_visitor(struct binary *binary, const char *name, uint64_t tiling_key);

/*
 * Visits the keys that metadata sets, then every symbol with the key that its name gives: the first
 * visit to a name has the key that counts. Whatever is damaged, or is not ELF, is passed over.
 * Returns the value of RPC_LINK_SYMBOL, or 0.
 */
uint64_t symbols_list(const uint8_t *image, size_t bytes, symbol_visitor *visit,
		      struct binary *binary);

#endif
