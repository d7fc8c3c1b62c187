/*
 * Finding the code of an AI CPU kernel: in a binary of the program's, or in the device's libraries.
 */
#include <cJSON.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/device/loader.h"
#include "sim/rt/binary.h"

struct library {
	SLIST_ENTRY(library) link;
	struct binary *binary; /* null when there is no such file */
	char name[];
};

static SLIST_HEAD(, library) libraries;

static struct binary *find_library(const char *name)
{
	struct library *library;
	char path[PATH_MAX];

	if (!settings.cpu_path || !name)
		return NULL;
	SLIST_FOREACH(library, &libraries, link)
		if (!strcmp(library->name, name))
			return library->binary;
	library = malloc(sizeof(*library) + strlen(name) + 1);
	if (!library)
		return NULL;
	snprintf(path, sizeof(path), "%s/%s", settings.cpu_path, name);
	library->binary = load_cpu_library(path);
	memcpy(library->name, name, strlen(name) + 1);
	SLIST_INSERT_HEAD(&libraries, library, link);
	return library->binary;
}

int cpu_entry(const struct cpu_code *code, uint64_t *entry)
{
	struct binary *binary =
		code->binary && code->binary->runs ? code->binary : find_library(code->library);
	struct device *device;
	Elf64_Sym symbol;

	*entry = 0;
	if (!binary || !binary->runs || !code->symbol)
		return 0;
	TRY(current_device(&device));
	TRY(binary_upload(binary));
	*entry = find_symbol(binary->bytes, binary->size, STT_FUNC, code->symbol, &symbol)
			 ? binary_address(binary, device) + symbol.st_value
			 : MISSING_ENTRY;
	return 0;
}

static int add_function(struct binary *binary, const char *name, const char *symbol,
			const char *library, rtFuncHandle *added)
{
	struct function *function =
		handle_new(HANDLE_FUNCTION,
			   sizeof(*function) + strlen(name) + strlen(symbol) + strlen(library) + 3);
	char *text;

	REQUIRE_MEMORY(function);
	function->binary = function->cpu.binary = binary;
	function->type = ACL_KERNEL_TYPE_AICPU;
	function->name = text = (char *)(function + 1);
	function->cpu.symbol = text = stpcpy(text, name) + 1;
	function->cpu.library = text = stpcpy(text, symbol) + 1;
	stpcpy(text, library);
	SLIST_INSERT_HEAD(&binary->cpu_functions, function, link);
	*added = function;
	return 0;
}

static const char *text_at(const cJSON *object, const char *key)
{
	const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));

	return text ? text : "";
}

int add_described_functions(struct binary *binary, const cJSON *operators)
{
	REQUIRE(cJSON_IsObject(operators));
	for (const cJSON *each = operators->child; each; each = each->next) {
		const cJSON *info = cJSON_GetObjectItemCaseSensitive(each, "opInfo");

		if (info)
			TRY(add_function(binary, each->string, text_at(info, "functionName"),
					 text_at(info, "kernelSo"), &(rtFuncHandle){ NULL }));
	}
	return 0;
}

rtError_t sim_rtsRegisterCpuFunc(rtBinHandle handle, const char *symbol, const char *name,
				 rtFuncHandle *function)
{
	struct binary *binary = handle;

	TRY(handle_check(HANDLE_BINARY, binary));
	REQUIRE(symbol && name && function && binary->magic == RT_DEV_BINARY_MAGIC_ELF_AICPU);
	TRY(binary_upload(binary));
	return add_function(binary, name, symbol, "", function);
}
