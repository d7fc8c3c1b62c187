/* A binary's global variables, by name or through a host variable that stands for one. */
#include <stdlib.h>
#include <string.h>

#include "sim/device/loader.h"
#include "sim/rt/binary.h"

struct variable {
	struct variable *next;
	const void *host;
	struct binary *binary;
	size_t size;
	char name[];
};

static struct variable *variables;

rtError_t sim_rtBinaryGetGlobal(rtBinHandle handle, const char *name, void **address, size_t *size)
{
	struct binary *binary = handle;
	struct device *device;
	Elf64_Sym symbol;

	TRY(handle_check(HANDLE_BINARY, binary));
	REQUIRE(name && (address || size));
	REQUIRE_OR(binary->functions, ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	TRY(current_device(&device));
	TRY(binary_upload(binary));
	REQUIRE_OR(find_symbol(binary->bytes, binary->size, STT_OBJECT, name, &symbol),
		   ACL_ERROR_RT_SYMBOL_NOT_FOUND);
	if (address)
		*address = (void *)(binary_address(binary, device) + symbol.st_value);
	if (size)
		*size = symbol.st_size;
	return 0;
}

void sim_rtRegisterVariable(void *handle, const void *host, const char *name, size_t size,
			    uint32_t flags, void *reserved)
{
	struct variable *variable;

	(void)flags;
	(void)reserved;
	if (handle_check(HANDLE_BINARY, handle) || !host || !name)
		return;
	variable = malloc(sizeof(*variable) + strlen(name) + 1);
	if (!variable)
		return;
	*variable = (struct variable){ variables, host, handle, size };
	memcpy(variable->name, name, strlen(name) + 1);
	variables = variable;
}

rtError_t sim_rtSymbolLookup(const void *host, void **address, size_t *size)
{
	const struct variable *variable = variables;

	REQUIRE(address && size);
	while (variable && variable->host != host)
		variable = variable->next;
	REQUIRE_OR(variable, ACL_ERROR_RT_INVALID_SYMBOL);
	*size = variable->size;
	return sim_rtBinaryGetGlobal(variable->binary, variable->name, address, NULL);
}

void variables_destroy(const struct binary *binary)
{
	for (struct variable **link = &variables, *variable; (variable = *link);) {
		if (variable->binary == binary) {
			*link = variable->next;
			free(variable);
		} else {
			link = &variable->next;
		}
	}
}
