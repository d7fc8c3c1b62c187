#include "core/symbols.h"

#include <string.h>

#include "object/naming.h"

struct listing {
	struct meta_span image;
	uint64_t section_table;
	uint64_t section_count;
	symbol_visitor *visit;
	struct binary *binary;
};

struct section {
	uint64_t name;
	uint64_t type;
	uint64_t link;
	struct meta_span data;
};

/* Reads a field of either byte order and any alignment; 0 when it lies outside the span. */
#define FIELD(span, base, type, field) \
	meta_integer(span, (base) + offsetof(type, field), sizeof(((type *)0)->field))

static struct section section_at(const struct listing *listing, uint64_t index)
{
	struct meta_span image = listing->image;
	uint64_t base = listing->section_table + index * sizeof(Elf64_Shdr);
	uint64_t offset = FIELD(image, base, Elf64_Shdr, sh_offset);
	uint64_t size = FIELD(image, base, Elf64_Shdr, sh_size);

	if (index >= listing->section_count || offset > image.size || size > image.size - offset)
		return (struct section){ 0 };
	return (struct section){
		.name = FIELD(image, base, Elf64_Shdr, sh_name),
		.type = FIELD(image, base, Elf64_Shdr, sh_type),
		.link = FIELD(image, base, Elf64_Shdr, sh_link),
		.data = { image.bytes + offset, size, image.big_endian },
	};
}

/* Copies what follows `prefix` in a string of the table, as a kernel's name. */
static bool read_name(struct meta_span strings, uint64_t offset, const char *prefix,
		      char name[static KERNEL_NAME_SIZE])
{
	size_t skip = strlen(prefix), room, length;
	const char *text;

	if (offset >= strings.size)
		return false;
	text = (const char *)strings.bytes + offset;
	room = strings.size - offset;
	length = strnlen(text, room);
	if (length == room || length <= skip || length - skip >= KERNEL_NAME_SIZE ||
	    strncmp(text, prefix, skip) != 0)
		return false;
	memcpy(name, text + skip, length - skip + 1);
	strip_mix_marker(name);
	return true;
}

static void list_entries(const struct listing *listing, struct meta_span records, const char *name)
{
	struct meta_record record;
	uint64_t key;

	while (meta_next(&records, &record))
		if (record.type == META_ENTRY && meta_entry(record.payload, &key) == ENTRY_KEYED)
			listing->visit(listing->binary, name, key);
}

static uint64_t list_symbols(const struct listing *listing, const struct section *table)
{
	struct meta_span strings = section_at(listing, table->link).data;
	char name[KERNEL_NAME_SIZE];
	uint64_t link_offset = 0;

	for (size_t base = 0; base + sizeof(Elf64_Sym) <= table->data.size;
	     base += sizeof(Elf64_Sym)) {
		Elf64_Sym symbol = {
			.st_name = (Elf64_Word)FIELD(table->data, base, Elf64_Sym, st_name),
			.st_info = (uint8_t)FIELD(table->data, base, Elf64_Sym, st_info),
			.st_other = (uint8_t)FIELD(table->data, base, Elf64_Sym, st_other),
			.st_shndx = (Elf64_Section)FIELD(table->data, base, Elf64_Sym, st_shndx),
		};

		if (symbol_is_kernel(&symbol) && read_name(strings, symbol.st_name, "", name))
			listing->visit(listing->binary, name, tiling_key_of_name(name));
		else if (symbol.st_info == ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT) &&
			 read_name(strings, symbol.st_name, "", name) &&
			 !strcmp(name, RPC_LINK_SYMBOL))
			link_offset = FIELD(table->data, base, Elf64_Sym, st_value);
	}
	return link_offset;
}

uint64_t symbols_list(const uint8_t *image, size_t bytes, symbol_visitor *visit,
		      struct binary *binary)
{
	struct listing listing = { .visit = visit, .binary = binary };
	struct section symbols = { 0 };
	struct meta_span section_names;
	char name[KERNEL_NAME_SIZE];

	if (bytes < sizeof(Elf64_Ehdr) || memcmp(image, ELFMAG, SELFMAG) != 0 ||
	    image[EI_CLASS] != ELFCLASS64)
		return 0;
	listing.image = (struct meta_span){ image, bytes, image[EI_DATA] == ELFDATA2MSB };
	listing.section_table = FIELD(listing.image, 0, Elf64_Ehdr, e_shoff);
	listing.section_count = FIELD(listing.image, 0, Elf64_Ehdr, e_shnum);
	section_names = section_at(&listing, FIELD(listing.image, 0, Elf64_Ehdr, e_shstrndx)).data;

	for (uint64_t index = 0; index < listing.section_count; index++) {
		struct section section = section_at(&listing, index);

		if (section.type == SHT_SYMTAB && !symbols.type)
			symbols = section;
		else if (read_name(section_names, section.name, META_SECTION_PREFIX, name))
			list_entries(&listing, section.data, name);
	}
	return list_symbols(&listing, &symbols);
}
