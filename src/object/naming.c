#include "object/naming.h"

#include <string.h>

enum {
	RECORD_HEADER_SIZE = 4,
	ENTRY_SIZE = 12,
	ENTRY_FLAG_DISABLED = 0x80,
};

bool symbol_is_kernel(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
	       ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
	       ELF64_ST_VISIBILITY(symbol->st_other) != STV_HIDDEN && symbol->st_name != 0;
}

static bool remove_last(char *text, const char *marker)
{
	size_t length = strlen(marker);
	char *last = NULL;

	for (char *found = text; (found = strstr(found, marker)); found++)
		last = found;
	if (last)
		memmove(last, last + length, strlen(last + length) + 1);
	return last != NULL;
}

enum mix_half strip_mix_marker(char *symbol)
{
	if (remove_last(symbol, "_mix_aic"))
		return HALF_CUBE;
	return remove_last(symbol, "_mix_aiv") ? HALF_VECTOR : HALF_NONE;
}

/* Not strtoull(), which takes signs and spaces, and sets the program's errno. */
uint64_t tiling_key_of_name(const char *name)
{
	const char *underscore = strrchr(name, '_');
	uint64_t key = 0;

	for (const char *digit = underscore ? underscore + 1 : name; *digit; digit++)
		if (*digit < '0' || *digit > '9' || __builtin_mul_overflow(key, 10, &key) ||
		    __builtin_add_overflow(key, *digit - '0', &key))
			return 0;
	return key;
}

uint64_t meta_integer(struct meta_span span, size_t offset, size_t size)
{
	uint64_t value = 0;

	if (offset > span.size || size > span.size - offset)
		return 0;
	for (size_t i = 0; i < size; i++)
		value = value << 8 | span.bytes[offset + (span.big_endian ? i : size - 1 - i)];
	return value;
}

static bool take_record(struct meta_span *records, size_t length_unit, struct meta_record *record)
{
	size_t size = meta_integer(*records, 2, 2) * length_unit;

	if (records->size <= RECORD_HEADER_SIZE || size > records->size - RECORD_HEADER_SIZE)
		return false;
	record->type = (uint16_t)meta_integer(*records, 0, 2);
	record->payload = (struct meta_span){ records->bytes + RECORD_HEADER_SIZE, size,
					      records->big_endian };
	records->bytes += RECORD_HEADER_SIZE + size;
	records->size -= RECORD_HEADER_SIZE + size;
	return true;
}

bool meta_next(struct meta_span *records, struct meta_record *record)
{
	return take_record(records, 1, record);
}

bool meta_next_nested(struct meta_span *records, struct meta_record *record)
{
	records->big_endian = true;
	return take_record(records, sizeof(uint64_t), record);
}

enum entry_state meta_entry(struct meta_span payload, uint64_t *key)
{
	uint64_t flag = meta_integer(payload, 0, 1);

	if (flag == ENTRY_FLAG_DISABLED)
		return ENTRY_DISABLED;
	if (flag != 0 || payload.size < ENTRY_SIZE)
		return ENTRY_INVALID;
	/* The runtime reads this field in the host's byte order, whatever the object's. */
	payload.big_endian = false;
	*key = meta_integer(payload, 4, sizeof(*key));
	return ENTRY_KEYED;
}
