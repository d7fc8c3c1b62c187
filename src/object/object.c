/* From sections and symbols to kernels. */
#include "object/object.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "object/metadata.h"

#define MIB (UINT64_C(1) << 20)
#define TEXT(macro) TEXT_OF(macro)
#define TEXT_OF(value) #value

/* The metadata section of one symbol. */
struct symbol_section {
	const char *symbol;
	size_t index;
	struct meta_span records;
};

struct reader {
	struct object *object;
	struct meta_span file;
	Elf *elf;
	Elf_Scn *symbol_table;
	struct symbol_section *sections; /* sorted by symbol, then index */
	size_t section_count;
	size_t kernel_capacity;
	uint64_t metadata_bytes;
};

static bool refuse(struct reader *reader, const char *why)
{
	object_release(reader->object);
	object_problem(reader->object, REFUSED, "%s", why);
	return false;
}

static bool count_metadata(struct reader *reader, size_t size)
{
	reader->metadata_bytes += size;
	return reader->metadata_bytes <= OBJECT_MAX_METADATA_MIB * MIB ||
	       refuse(reader, "its names and metadata exceed the limit of " TEXT(
				      OBJECT_MAX_METADATA_MIB) " MiB");
}

/* As much of a section as the file holds. The runtime knows no compression, so neither do we. */
static struct meta_span section_bytes(struct reader *reader, size_t index)
{
	struct meta_span span = reader->file;
	GElf_Shdr header;
	size_t start;

	if (!gelf_getshdr(elf_getscn(reader->elf, index), &header))
		header = (GElf_Shdr){ 0 };
	start = MIN_OF(header.sh_offset, span.size);
	span.bytes += start;
	span.size = MIN_OF(header.sh_size, span.size - start);
	if (span.size < header.sh_size)
		object_problem(reader->object, REFUSED, "section %zu runs past the end of the file",
			       index);
	return span;
}

/* Without any unterminated tail, so that every offset within it starts a string. */
static struct meta_span string_table(struct reader *reader, size_t index)
{
	struct meta_span table = section_bytes(reader, index);
	const uint8_t *end = memrchr(table.bytes, '\0', table.size);

	table.size = end ? (size_t)(end - table.bytes) + 1 : 0;
	return table;
}

static const char *string_at(struct meta_span table, size_t offset)
{
	return offset < table.size ? (const char *)table.bytes + offset : NULL;
}

static bool read_header(struct reader *reader)
{
	struct object *object = reader->object;
	GElf_Ehdr header;

	if (reader->file.size > OBJECT_MAX_MIB * MIB)
		return refuse(reader, "it exceeds the limit of " TEXT(OBJECT_MAX_MIB) " MiB");
	if (reader->file.size < SELFMAG || memcmp(reader->file.bytes, ELFMAG, SELFMAG) != 0)
		return refuse(reader, "it is not an ELF file");
	elf_version(EV_CURRENT);
	reader->elf = elf_memory((char *)reader->file.bytes, reader->file.size);
	if (!gelf_getehdr(reader->elf, &header))
		return refuse(reader, "its ELF header is damaged");
	if (header.e_ident[EI_CLASS] != ELFCLASS64)
		return refuse(reader, "it is not a 64-bit ELF file");
	if (!header.e_shnum || header.e_shentsize != sizeof(Elf64_Shdr))
		return refuse(reader, "it has no valid table of sections");
	if (header.e_shoff > reader->file.size ||
	    header.e_shnum * sizeof(Elf64_Shdr) > reader->file.size - header.e_shoff)
		return refuse(reader, "it is cut short: its table of sections lies past the end");

	reader->file.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	/* The runtime means to take these, but reads sh_info for sh_link and so finds no name. */
	if (reader->file.big_endian)
		object_problem(object, REFUSED, "it is big-endian");
	object->machine = header.e_machine;
	object->machine_flags = header.e_flags;
	object->host_code = header.e_type == ET_DYN &&
			    (header.e_machine == EM_X86_64 || header.e_machine == EM_AARCH64);
	reader->sections = calloc(header.e_shnum, sizeof(*reader->sections));
	return reader->sections || refuse(reader, "out of memory");
}

static int by_symbol(const void *left, const void *right)
{
	const struct symbol_section *a = left, *b = right;

	return strncmp(a->symbol, b->symbol, KERNEL_NAME_SIZE);
}

static int by_symbol_then_index(const void *left, const void *right)
{
	const struct symbol_section *a = left, *b = right;
	int order = by_symbol(a, b);

	return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Of two sections for one symbol, the later counts. */
static void sort_sections(struct reader *reader)
{
	struct symbol_section *sections = reader->sections;
	size_t kept = 0;

	qsort(sections, reader->section_count, sizeof(*sections), by_symbol_then_index);
	for (size_t i = 0; i < reader->section_count; i++)
		if (i + 1 == reader->section_count || by_symbol(&sections[i], &sections[i + 1]))
			sections[kept++] = sections[i];
	reader->section_count = kept;
}

static bool needs_host(Elf_Scn *dynamic_section)
{
	Elf_Data *entries = elf_getdata(dynamic_section, NULL);
	GElf_Dyn entry;

	for (int i = 0; entries && gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == DT_NEEDED ||
		    (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE)))
			return true;
	return false;
}

static bool read_sections(struct reader *reader)
{
	const size_t prefix_length = strlen(META_SECTION_PREFIX);
	struct meta_span names;
	Elf_Scn *dynamic_section = NULL;
	size_t names_index;

	if (elf_getshdrstrndx(reader->elf, &names_index) != 0)
		names_index = SHN_UNDEF;
	names = string_table(reader, names_index);

	for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
		size_t index = elf_ndxscn(section);
		struct meta_span contents;
		const char *name;
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			return refuse(reader, "its table of sections is damaged");
		if (header.sh_type == SHT_SYMTAB && header.sh_entsize && !reader->symbol_table)
			reader->symbol_table = section;
		if (header.sh_type == SHT_DYNAMIC)
			dynamic_section = section;
		if (header.sh_type != SHT_PROGBITS && header.sh_type != SHT_NOTE)
			continue;

		contents = section_bytes(reader, index);
		name = string_at(names, header.sh_name);
		if (!name) {
			object_problem(reader->object, REFUSED, "the name of section %zu is lost",
				       index);
		} else if (!strcmp(name, META_SECTION)) {
			if (!count_metadata(reader, contents.size))
				return false;
			read_object_flags(reader->object, contents);
		} else if (!strncmp(name, META_SECTION_PREFIX, prefix_length)) {
			reader->sections[reader->section_count++] =
				(struct symbol_section){ name + prefix_length, index, contents };
		}
	}
	sort_sections(reader);
	reader->object->needs_host = reader->object->host_code && needs_host(dynamic_section);
	return reader->symbol_table || refuse(reader, "it has no symbol table");
}

/* The map holds index + 1 under a name's hash. Names that collide take successive subkeys. */
static struct object_kernel *find_kernel(const struct object *object, const char *name,
					 uint64_t *hash, uint64_t *subkey)
{
	uintptr_t number;

	*hash = hash_bytes(name, strlen(name)) | 1;
	for (*subkey = 0; (number = map_get(&object->kernels_by_name, *hash, *subkey)); ++*subkey)
		if (!strcmp(object->kernels[number - 1].name, name))
			return &object->kernels[number - 1];
	return NULL;
}

static void merge_halves(struct object *object, struct object_kernel *first,
			 const struct object_kernel *second)
{
	if (first->symbol_count == 2 || second->half == HALF_NONE || second->half == first->half) {
		object_problem(object, REFUSED,
			       "a symbol repeats a kernel's name without being its other half: %s",
			       second->symbols[0].name);
		return;
	}
	first->symbols[1] = first->symbols[0];
	first->symbols[first->half == HALF_VECTOR ? 0 : 1] = second->symbols[0];
	first->symbol_count = 2;
	first->code_bytes += second->code_bytes;
	first->stack_bytes = MAX_OF(first->stack_bytes, second->stack_bytes);
	first->core_type = CORE_MIX;
	first->half = HALF_CUBE;
}

static bool make_room(struct reader *reader)
{
	struct object *object = reader->object;
	struct object_kernel *kernels;

	if (object->kernel_count == OBJECT_MAX_KERNELS)
		return refuse(reader,
			      "it exceeds the limit of " TEXT(OBJECT_MAX_KERNELS) " kernels");
	if (object->kernel_count < reader->kernel_capacity)
		return true;
	reader->kernel_capacity = reader->kernel_capacity * 2 + 4;
	kernels = realloc(object->kernels, reader->kernel_capacity * sizeof(*kernels));
	if (!kernels)
		return refuse(reader, "out of memory");
	object->kernels = kernels;
	return true;
}

static bool add_symbol(struct reader *reader, const struct kernel_symbol *symbol)
{
	struct object *object = reader->object;
	struct object_kernel kernel, *other;
	uint64_t hash, subkey;

	if (!count_metadata(reader, strlen(symbol->name) + symbol->records.size) ||
	    !make_room(reader))
		return false;
	if (!describe_symbol(object, symbol, &kernel)) {
		release_kernel(&kernel);
		return refuse(reader, "out of memory");
	}

	other = find_kernel(object, kernel.name, &hash, &subkey);
	if (!other && *kernel.name) {
		object->kernels[object->kernel_count++] = kernel;
		return map_put(&object->kernels_by_name, hash, subkey, object->kernel_count) ||
		       refuse(reader, "out of memory");
	}
	if (other)
		merge_halves(object, other, &kernel);
	else
		object_problem(object, REFUSED, "a kernel has no name");
	release_kernel(&kernel);
	return true;
}

static bool read_symbol(struct reader *reader, struct meta_span names, const GElf_Sym *entry)
{
	const struct symbol_section wanted = { .symbol = string_at(names, entry->st_name) };
	struct kernel_symbol symbol = { wanted.symbol, entry->st_value, entry->st_size, { 0 } };
	const struct symbol_section *section;

	if (!symbol.name) {
		object_problem(reader->object, REFUSED, "the name of a kernel is lost");
		return true;
	}
	if (strnlen(symbol.name, KERNEL_NAME_SIZE) == KERNEL_NAME_SIZE) {
		object_problem(reader->object, TOLERATED,
			       "the runtime skips a name of %d bytes or more: %.100s...",
			       KERNEL_NAME_SIZE, symbol.name);
		return count_metadata(reader, KERNEL_NAME_SIZE);
	}
	section = bsearch(&wanted, reader->sections, reader->section_count, sizeof(wanted),
			  by_symbol);
	if (section)
		symbol.records = section->records;
	return add_symbol(reader, &symbol);
}

static bool read_symbols(struct reader *reader)
{
	Elf_Data *entries = elf_getdata(reader->symbol_table, NULL);
	bool has_function = false;
	struct meta_span names;
	GElf_Shdr header;
	GElf_Sym entry;

	if (!entries || !gelf_getshdr(reader->symbol_table, &header))
		return refuse(reader, "its symbol table is damaged");
	names = string_table(reader, header.sh_link);

	for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
		/* What host code takes from libc is listed as global functions too. */
		if (reader->object->host_code && entry.st_shndx == SHN_UNDEF)
			continue;
		has_function |= GELF_ST_TYPE(entry.st_info) == STT_FUNC;
		if (symbol_is_kernel(&entry) && !read_symbol(reader, names, &entry))
			return false;
	}
	return has_function || refuse(reader, "it has no function symbol");
}

bool object_read(struct object *object, const void *bytes, size_t size)
{
	struct reader reader = { .object = object, .file = { bytes, size, false } };
	bool readable;

	*object = (struct object){ .loadable = true };
	readable = read_header(&reader) && read_sections(&reader) && read_symbols(&reader);
	free(reader.sections);
	elf_end(reader.elf);
	return readable;
}

void object_release(struct object *object)
{
	for (size_t i = 0; i < object->kernel_count; i++)
		release_kernel(&object->kernels[i]);
	free(object->kernels);
	map_release(&object->kernels_by_name);
	*object = (struct object){ 0 };
}

const struct object_kernel *object_find(const struct object *object, const char *name)
{
	uint64_t hash, subkey;

	return find_kernel(object, name, &hash, &subkey);
}

const struct object_kernel *object_find_key(const struct object *object, uint64_t tiling_key)
{
	const struct object_kernel *found = NULL;

	for (size_t i = 0; i < object->kernel_count; i++) {
		const struct object_kernel *kernel = &object->kernels[i];

		if (kernel->keyed && kernel->tiling_key == tiling_key &&
		    (!found || strcmp(kernel->name, found->name) < 0))
			found = kernel;
	}
	return found;
}
