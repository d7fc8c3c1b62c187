/* Writes an object in the Ascend format, for scenarios. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "object_builder.h"

static const char usage[] =
	"usage: make_object FILE [-m E_FLAGS] [-f FLAGS] [[OPTION]... SYMBOL]...\n"
	"  -t KERNEL_TYPE  -s CODE_BYTES  -e ENTRY  -x (no entry)  -p PARAMETER_SIZE  -r ROLE\n"
	"  -T (a SIMT kernel)\n"
	"  These apply to the next symbol; -p and -r can be repeated.";

int main(int argc, char **argv)
{
	struct symbol_recipe *symbols = calloc((size_t)argc, sizeof(*symbols)), *symbol = symbols;
	struct object_recipe recipe = { .symbols = symbols };
	size_t parameters = 0, roles = 0, size;
	uint8_t *bytes;
	FILE *file;

	if (argc < 3 || !symbols)
		errx(2, "%s", usage);
	/* The leading '-' has symbols returned in their place, as option 1. */
	for (int option; (option = getopt(argc - 1, argv + 1, "-m:f:t:s:e:xp:r:T")) != -1;) {
		uint64_t value = optarg ? strtoull(optarg, NULL, 0) : 0;

		switch (option) {
		case 'm':
			recipe.machine_flags = (uint32_t)value;
			break;
		case 'f':
			recipe.flags = (uint32_t)value;
			break;
		case 't':
			symbol->kernel_type = (uint32_t)value;
			break;
		case 's':
			symbol->code_bytes = value;
			break;
		case 'e':
		case 'x':
			symbol->has_entry = true;
			symbol->entry_flag = option == 'x' ? 0x80 : 0;
			symbol->entry = value;
			break;
		case 'T':
			symbol->raw_records = "\x0c\0\x04\0\x03\0\0";
			symbol->raw_size = 8;
			break;
		case 'p':
			symbol->parameter_sizes[parameters++ % RECIPE_LIST_SIZE] = (uint32_t)value;
			break;
		case 'r':
			symbol->roles[roles++ % RECIPE_LIST_SIZE] = (uint16_t)value;
			break;
		case 1:
			symbol++->name = optarg;
			recipe.symbol_count++;
			parameters = roles = 0;
			break;
		default:
			errx(2, "%s", usage);
		}
	}

	bytes = build_object(&recipe, &size);
	file = fopen(argv[1], "w");
	if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
		err(1, "%s", argv[1]);
	free(bytes);
	free(symbols);
	return 0;
}
