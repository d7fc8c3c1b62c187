/* Shares no code or constant with the reader, so that the two cannot be wrong together. */
#include "object_builder.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

enum section_number {
	TEXT = 1,
	SYMBOLS,
	SYMBOL_NAMES,
};

struct buffer {
	uint8_t *bytes;
	size_t size, capacity;
	bool big_endian;
};

struct builder {
	struct buffer file, section_table, section_names;
};

/* Appends zeros when bytes is null. */
static void put_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
	if (buffer->size + size >= buffer->capacity) {
		uint8_t *grown = realloc(buffer->bytes, 2 * (buffer->size + size) + 1);

		if (!grown)
			abort();
		buffer->bytes = grown;
		buffer->capacity = 2 * (buffer->size + size) + 1;
	}
	if (bytes)
		memcpy(buffer->bytes + buffer->size, bytes, size);
	else
		memset(buffer->bytes + buffer->size, 0, size);
	buffer->size += size;
}

static void put(struct buffer *buffer, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++) {
		uint8_t byte = (uint8_t)(value >> 8 * (buffer->big_endian ? size - 1 - i : i));

		put_bytes(buffer, &byte, 1);
	}
}

static void put_string(struct buffer *buffer, const char *text)
{
	put_bytes(buffer, text, strlen(text) + 1);
}

static void align(struct buffer *buffer, size_t step)
{
	put_bytes(buffer, NULL, ROUND_UP(buffer->size, step) - buffer->size);
}

static void start_record(struct buffer *records, uint16_t type, size_t length)
{
	put(records, 2, type);
	put(records, 2, length);
}

static void put_word_record(struct buffer *records, uint16_t type, uint32_t value)
{
	start_record(records, type, 4);
	put(records, 4, value);
}

static void put_roles(struct buffer *records, const uint16_t *roles)
{
	struct buffer nested = { .big_endian = true };

	for (size_t i = 0; i < RECIPE_LIST_SIZE && roles[i]; i++) {
		start_record(&nested, 5, 2);
		put(&nested, 8, 1 << 16 | roles[i]);
		put(&nested, 8, UINT64_MAX);
	}
	start_record(records, 4, nested.size);
	put_bytes(records, nested.bytes, nested.size);
	free(nested.bytes);
}

static void put_parameters(struct buffer *records, const uint32_t *sizes)
{
	size_t count = 0, offset = 0;

	for (; count < RECIPE_LIST_SIZE && sizes[count]; count++) {
		size_t alignment = MIN_OF(sizes[count], 8);

		offset = ROUND_UP(offset, alignment);
		start_record(records, 17, 36);
		put(records, 4, count);
		put(records, 4, count);
		put(records, 4, offset);
		put(records, 4, sizes[count]);
		put(records, 2, alignment);
		put_bytes(records, NULL, 18);
		offset += sizes[count];
	}
	start_record(records, 16, 12);
	put(records, 4, count);
	put(records, 8, offset);
}

static void put_records(struct buffer *records, const struct symbol_recipe *symbol)
{
	if (symbol->kernel_type)
		put_word_record(records, 1, symbol->kernel_type);
	if (symbol->cross_core_sync)
		put_word_record(records, 2, 1);
	if (symbol->cube_ratio || symbol->vector_ratio) {
		start_record(records, 3, 4);
		put(records, 2, symbol->cube_ratio);
		put(records, 2, symbol->vector_ratio);
	}
	if (symbol->roles[0])
		put_roles(records, symbol->roles);
	if (symbol->has_entry) {
		start_record(records, 14, 12);
		put(records, 1, symbol->entry_flag);
		put(records, 3, 0);
		put_bytes(records, &symbol->entry, 8);
	}
	if (symbol->parameter_sizes[0])
		put_parameters(records, symbol->parameter_sizes);
	put_bytes(records, symbol->raw_records, symbol->raw_size);
}

/* Consumes the contents. */
static void add_section(struct builder *builder, size_t name_at, uint32_t type,
			struct buffer *contents)
{
	struct buffer *table = &builder->section_table;

	align(&builder->file, 8);
	put(table, 4, name_at);
	put(table, 4, type);
	put(table, 8, type == SHT_PROGBITS ? SHF_ALLOC | SHF_EXECINSTR : 0);
	put(table, 8, 0);
	put(table, 8, builder->file.size);
	put(table, 8, contents->size);
	put(table, 4, type == SHT_SYMTAB ? SYMBOL_NAMES : 0);
	put(table, 4, type == SHT_SYMTAB);
	put(table, 8, 4);
	put(table, 8, type == SHT_SYMTAB ? sizeof(Elf64_Sym) : 0);
	put_bytes(&builder->file, contents->bytes, contents->size);
	free(contents->bytes);
}

static size_t name_section(struct builder *builder, const char *prefix, const char *rest)
{
	size_t at = builder->section_names.size;

	put_bytes(&builder->section_names, prefix, strlen(prefix));
	put_string(&builder->section_names, rest);
	return at;
}

static void add_code_and_symbols(struct builder *builder, const struct object_recipe *recipe)
{
	struct buffer text = { 0 }, names = { 0 }, table = { .big_endian = recipe->big_endian };

	put_string(&names, "");
	put_bytes(&table, NULL, sizeof(Elf64_Sym));
	for (size_t i = 0; i < recipe->symbol_count; i++) {
		const struct symbol_recipe *symbol = &recipe->symbols[i];
		size_t code_bytes = symbol->code_bytes ? symbol->code_bytes : 64;

		put(&table, 4, names.size);
		put(&table, 1,
		    ELF64_ST_INFO(symbol->local ? STB_LOCAL : STB_GLOBAL,
				  symbol->data ? STT_OBJECT : STT_FUNC));
		put(&table, 1, symbol->hidden ? STV_HIDDEN : STV_DEFAULT);
		put(&table, 2, TEXT);
		put(&table, 8, text.size);
		put(&table, 8, code_bytes);
		put_string(&names, symbol->name);
		put_bytes(&text, NULL, ROUND_UP(code_bytes, 4));
	}
	add_section(builder, name_section(builder, ".text", ""), SHT_PROGBITS, &text);
	add_section(builder, name_section(builder, ".symtab", ""), SHT_SYMTAB, &table);
	add_section(builder, name_section(builder, ".strtab", ""), SHT_STRTAB, &names);
}

static void add_metadata(struct builder *builder, const struct object_recipe *recipe)
{
	struct buffer flags = { .big_endian = recipe->big_endian };

	for (size_t i = 0; i < recipe->symbol_count; i++) {
		const struct symbol_recipe *symbol = &recipe->symbols[i];
		struct buffer records = { .big_endian = recipe->big_endian };

		put_records(&records, symbol);
		if (records.size)
			add_section(builder, name_section(builder, ".ascend.meta.", symbol->name),
				    SHT_NOTE, &records);
		else
			free(records.bytes);
	}
	for (uint32_t number = 1; number <= 32; number++) {
		if (recipe->flags >> (number - 1) & 1) {
			start_record(&flags, 4, 4);
			put_bytes(&flags, &number, 4);
		}
	}
	if (flags.size)
		add_section(builder, name_section(builder, ".ascend.meta", ""), SHT_NOTE, &flags);
}

static void write_header(struct builder *builder, const struct object_recipe *recipe)
{
	size_t section_count = builder->section_table.size / sizeof(Elf64_Shdr);
	struct buffer header = { .big_endian = recipe->big_endian };

	put_bytes(&header, ELFMAG, SELFMAG);
	put(&header, 1, ELFCLASS64);
	put(&header, 1, recipe->big_endian ? ELFDATA2MSB : ELFDATA2LSB);
	put(&header, 1, EV_CURRENT);
	align(&header, EI_NIDENT);
	put(&header, 2, ET_EXEC);
	put(&header, 2, 0x1029);
	put(&header, 4, EV_CURRENT);
	put_bytes(&header, NULL, 16); /* no entry point, no segments */
	put(&header, 8, builder->file.size);
	put(&header, 4, recipe->machine_flags ? recipe->machine_flags : 0x930000);
	put(&header, 2, sizeof(Elf64_Ehdr));
	put(&header, 4, 0);
	put(&header, 2, sizeof(Elf64_Shdr));
	put(&header, 2, section_count);
	put(&header, 2, section_count - 1);
	memcpy(builder->file.bytes, header.bytes, header.size);
	free(header.bytes);
}

uint8_t *build_object(const struct object_recipe *recipe, size_t *size)
{
	struct builder builder = { .section_table.big_endian = recipe->big_endian };

	put_bytes(&builder.file, NULL, sizeof(Elf64_Ehdr));
	put_bytes(&builder.section_table, NULL, sizeof(Elf64_Shdr));
	put_string(&builder.section_names, "");
	add_code_and_symbols(&builder, recipe);
	add_metadata(&builder, recipe);
	add_section(&builder, name_section(&builder, ".shstrtab", ""), SHT_STRTAB,
		    &builder.section_names);

	align(&builder.file, 8);
	write_header(&builder, recipe);
	put_bytes(&builder.file, builder.section_table.bytes, builder.section_table.size);
	free(builder.section_table.bytes);
	*size = builder.file.size;
	return builder.file.bytes;
}
