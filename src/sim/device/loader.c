#include "sim/device/loader.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "npuinject/kernel.h"
#include "sim/settings.h"

#define MAX_IMAGE_MIB 256

#ifdef __x86_64__
#define BY_BASE R_X86_64_RELATIVE
#define BY_SYMBOL(type) \
	((type) == R_X86_64_64 || (type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_JUMP_SLOT)
#else
#define BY_BASE R_AARCH64_RELATIVE
#define BY_SYMBOL(type) \
	((type) == R_AARCH64_ABS64 || (type) == R_AARCH64_GLOB_DAT || (type) == R_AARCH64_JUMP_SLOT)
#endif

struct image {
	Elf *elf;
	uint8_t *bytes;
	size_t size;
	uint64_t address;
};

/* A device process is a copy of this one, so these are at the same addresses there. */
static const struct import {
	const char *name;
	void (*function)(void);
} imports[] = {
#define IMPORT(name)                        \
	{                                   \
#name, (void (*)(void))name \
	}
	IMPORT(npusim_block_idx), IMPORT(npusim_block_num), IMPORT(npusim_load),
	IMPORT(npusim_store),	  IMPORT(npusim_flush),	    IMPORT(npusim_local),
	IMPORT(npusim_dma_in),	  IMPORT(npusim_dma_out),   IMPORT(npusim_dma_touch),
	IMPORT(npusim_clock),	  IMPORT(npusim_work_ns),   IMPORT(memcpy),
	IMPORT(memmove),	  IMPORT(memset),	    IMPORT(memcmp),
	IMPORT(npusim_core_idx),  IMPORT(npusim_pause),
};

static Elf *open_object(const void *bytes, size_t size)
{
	elf_version(EV_CURRENT);
	return elf_memory((char *)bytes, size);
}

static bool refuse(const char *reason)
{
	say("cannot load a kernel object: %s", reason);
	return false;
}

static bool within(uint64_t offset, uint64_t size, uint64_t limit)
{
	return offset <= limit && size <= limit - offset;
}

static bool place_segments(struct image *image, const uint8_t *file, size_t file_size)
{
	GElf_Phdr segment;

	for (int at = 0; gelf_getphdr(image->elf, at, &segment); at++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (!within(segment.p_offset, segment.p_filesz, file_size) ||
		    segment.p_filesz > segment.p_memsz)
			return refuse("a segment lies outside the file");
		if (!within(segment.p_vaddr, segment.p_memsz, MAX_IMAGE_MIB << 20))
			return refuse("its code and data take more than 256 MiB");
		image->size = MAX_OF(image->size, segment.p_vaddr + segment.p_memsz);
	}
	if (!image->size)
		return refuse("it has no segments");
	image->bytes = calloc(1, image->size);
	if (!image->bytes)
		return refuse("out of memory");
	for (int at = 0; gelf_getphdr(image->elf, at, &segment); at++)
		if (segment.p_type == PT_LOAD)
			memcpy(image->bytes + segment.p_vaddr, file + segment.p_offset,
			       segment.p_filesz);
	return true;
}

static bool resolve(const struct image *image, Elf_Scn *symbols, uint32_t index, uint64_t *value)
{
	GElf_Shdr header;
	GElf_Sym symbol;
	const char *name;

	if (!gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), (int)index, &symbol))
		return refuse("a relocation names no symbol");
	*value = image->address + symbol.st_value;
	if (symbol.st_shndx != SHN_UNDEF)
		return true;

	name = elf_strptr(image->elf, header.sh_link, symbol.st_name);
	for (size_t at = 0; name && at < ARRAY_SIZE(imports); at++) {
		*value = (uintptr_t)imports[at].function;
		if (!strcmp(imports[at].name, name))
			return true;
	}
	say("cannot load a kernel object: it uses %s, which a core does not have",
	    name ? name : "?");
	return false;
}

static bool relocate(const struct image *image, Elf_Data *relocations, Elf_Scn *symbols)
{
	GElf_Rela entry;

	for (int at = 0; gelf_getrela(relocations, at, &entry); at++) {
		uint32_t type = GELF_R_TYPE(entry.r_info);
		uint64_t value = image->address;

		if (!type)
			continue;
		if (type != BY_BASE && !BY_SYMBOL(type))
			return refuse("it needs a kind of relocation that a core does not have");
		if (!within(entry.r_offset, sizeof(value), image->size))
			return refuse("a relocation lies outside the image");
		if (type != BY_BASE && !resolve(image, symbols, GELF_R_SYM(entry.r_info), &value))
			return false;
		value += (uint64_t)entry.r_addend;
		memcpy(image->bytes + entry.r_offset, &value, sizeof(value));
	}
	return true;
}

uint8_t *load_image(const void *bytes, size_t size, uint64_t address, size_t *image_size)
{
	struct image image = { open_object(bytes, size), .address = address };
	GElf_Shdr header;
	bool ok;

	ok = place_segments(&image, bytes, size);
	for (Elf_Scn *section = NULL; ok && (section = elf_nextscn(image.elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    (header.sh_flags & SHF_ALLOC))
			ok = relocate(&image, elf_getdata(section, NULL),
				      elf_getscn(image.elf, header.sh_link));
	elf_end(image.elf);
	if (!ok) {
		free(image.bytes);
		return NULL;
	}
	*image_size = image.size;
	return image.bytes;
}

static bool find_in_table(Elf *elf, Elf_Scn *table, size_t strings, int type, const char *wanted,
			  GElf_Sym *symbol)
{
	for (int at = 0; gelf_getsym(elf_getdata(table, NULL), at, symbol); at++) {
		const char *name = elf_strptr(elf, strings, symbol->st_name);

		if (GELF_ST_TYPE(symbol->st_info) == type && name && !strcmp(name, wanted))
			return true;
	}
	return false;
}

bool find_symbol(const void *bytes, size_t size, int type, const char *name, Elf64_Sym *symbol)
{
	Elf *elf = open_object(bytes, size);
	GElf_Shdr header;
	bool found = false;

	for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));)
		found = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB &&
			find_in_table(elf, section, header.sh_link, type, name, symbol);
	elf_end(elf);
	return found;
}
