#include "sim/rt/binary.h"

#include <cJSON.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/device/loader.h"
#include "sim/rt/allocation.h"

#define MAX_BYTES ((size_t)OBJECT_MAX_MIB << 20)

enum {
	CPU_MODE_WITH_LIBRARY = 1,
	CPU_MODE_FROM_DATA = 2,
	SIBLING_BYTES = PATH_MAX + sizeof(".json"),
};

struct load {
	uint32_t magic;
	bool keyed, intercore_sync;
	int cpu_mode;
};

uint64_t binary_address(const struct binary *binary, const struct device *device)
{
	const struct residence *residence = &binary->residences[device->id];

	return residence->session == device->session ? residence->address : 0;
}

int binary_upload(struct binary *binary)
{
	struct device *device;
	uint64_t address;

	TRY(current_device(&device));
	if (binary_address(binary, device))
		return 0;
	TRY(runtime_block_new(device, binary->image_size, &address));
	if (binary->runs) {
		uint8_t *image =
			load_image(binary->bytes, binary->size, address, &binary->image_size);
		bool written = image && memory_write(address, image, binary->image_size);

		free(image);
		if (!written) {
			runtime_block_free(address);
			return ACL_ERROR_RT_MEMORY_ALLOCATION;
		}
	}
	binary->residences[device->id] = (struct residence){ device->session, address };
	return 0;
}

static int parse(struct binary *binary)
{
	struct object *object = &binary->object;
	bool for_cpu = binary->magic == RT_DEV_BINARY_MAGIC_ELF_AICPU;

	binary->image_size = binary->size;
	if (!object_read(object, binary->bytes, binary->size) || !object->loadable) {
		/* The host does not look into an AI CPU binary. */
		if (for_cpu)
			return 0;
		say("cannot load a kernel object: %s", object->problems[0]);
		return ACL_ERROR_RT_PARAM_INVALID;
	}
	binary->runs = object->host_code && object->machine == HOST_MACHINE;
	if (binary->runs) {
		uint8_t *trial = load_image(binary->bytes, binary->size, 0, &binary->image_size);

		/* A real AI CPU library is host code too, on an Arm host. */
		REQUIRE(trial || for_cpu);
		binary->runs = trial;
		free(trial);
	}
	return for_cpu ? 0 : functions_create(binary);
}

static void destroy(struct binary *binary)
{
	for (uint64_t id = 0; id < settings.devices; id++)
		runtime_block_free(binary_address(binary, &devices[id]));
	functions_destroy(binary);
	variables_destroy(binary);
	object_release(&binary->object);
	free(binary->bytes);
	handle_free(HANDLE_BINARY, binary);
}

static int create(const void *bytes, uint64_t size, struct load load, bool upload,
		  rtBinHandle *handle)
{
	struct binary *binary;
	int result = ACL_ERROR_RT_MEMORY_ALLOCATION;

	REQUIRE(bytes && size && size <= MAX_BYTES && handle);
	binary = handle_new(HANDLE_BINARY, sizeof(*binary));
	REQUIRE_MEMORY(binary);
	binary->size = size;
	binary->magic = load.magic;
	binary->keyed = load.keyed;
	binary->intercore_sync = load.intercore_sync;
	binary->bytes = malloc(size);
	if (binary->bytes) {
		memcpy(binary->bytes, bytes, size);
		result = parse(binary);
	}
	if (!result && upload)
		result = binary_upload(binary);
	if (result)
		destroy(binary);
	else
		*handle = binary;
	return result;
}

static bool is_core_magic(uint32_t magic)
{
	return magic == RT_DEV_BINARY_MAGIC_ELF || magic == RT_DEV_BINARY_MAGIC_ELF_AIVEC ||
	       magic == RT_DEV_BINARY_MAGIC_ELF_AICUBE;
}

static int register_binary(const rtDevBinary_t *binary, bool keyed, bool upload,
			   rtBinHandle *handle)
{
	REQUIRE(binary &&
		(is_core_magic(binary->magic) || binary->magic == RT_DEV_BINARY_MAGIC_ELF_AICPU));
	return create(binary->data, binary->length, (struct load){ binary->magic, .keyed = keyed },
		      upload, handle);
}

static int read_options(const rtLoadBinaryConfig_t *config, struct load *load)
{
	const aclrtBinaryLoadOptions *options = (const aclrtBinaryLoadOptions *)config;

	*load = (struct load){ .keyed = true };
	REQUIRE(!options || options->options);
	for (size_t at = 0; options && at < options->numOpt; at++) {
		const aclrtBinaryLoadOptionValue *value = &options->options[at].value;

		switch (options->options[at].type) {
		case ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD:
			REQUIRE(value->isLazyLoad <= 1);
			break;
		case ACL_RT_BINARY_LOAD_OPT_MAGIC:
			REQUIRE(is_core_magic(value->magic));
			load->magic = value->magic;
			break;
		case ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE:
			REQUIRE(value->cpuKernelMode >= 0 &&
				value->cpuKernelMode <= CPU_MODE_FROM_DATA);
			load->cpu_mode = value->cpuKernelMode;
			load->magic = RT_DEV_BINARY_MAGIC_ELF_AICPU;
			break;
		default:
			return ACL_ERROR_RT_PARAM_INVALID;
		}
	}
	return 0;
}

rtError_t sim_rtsBinaryLoadFromData(const void *bytes, uint64_t size,
				    const rtLoadBinaryConfig_t *config, rtBinHandle *handle)
{
	struct load load;

	TRY(read_options(config, &load));
	REQUIRE(load.magic != RT_DEV_BINARY_MAGIC_ELF_AICPU || load.cpu_mode == CPU_MODE_FROM_DATA);
	return create(bytes, size, load, false, handle);
}

/* With a NUL after the bytes. Null when it cannot be read. */
static char *read_file(const char *path, size_t *size)
{
	struct stat status;
	char *bytes = NULL;
	FILE *file;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || (size_t)status.st_size > MAX_BYTES)
		return NULL;
	file = fopen(path, "rbe");
	if (!file)
		return NULL;
	bytes = calloc(1, status.st_size + 1);
	if (bytes)
		*size = fread(bytes, 1, status.st_size, file);
	fclose(file);
	return bytes;
}

/* The file beside the real one, with another extension. */
static bool find_sibling(const char *path, const char *extension, char sibling[SIBLING_BYTES])
{
	char *dot;

	if (!realpath(path, sibling))
		return false;
	dot = strrchr(strrchr(sibling, '/'), '.');
	memcpy(dot ? dot : sibling + strlen(sibling), extension, strlen(extension) + 1);
	return true;
}

static cJSON *read_sidecar(const char *object_path)
{
	char path[SIBLING_BYTES], *text;
	cJSON *sidecar;

	text = find_sibling(object_path, ".json", path) ? read_file(path, &(size_t){ 0 }) : NULL;
	sidecar = cJSON_Parse(text);
	free(text);
	return sidecar;
}

static int create_from_file(const char *path, struct load load, rtBinHandle *handle)
{
	size_t size = 0;
	char *bytes = read_file(path, &size);
	int result = create(bytes, size, load, false, handle);

	free(bytes);
	return result;
}

static int load_for_cores(const char *path, const cJSON *sidecar, struct load load,
			  rtBinHandle *handle)
{
	const char *magic =
		cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(sidecar, "magic"));

	REQUIRE(!load.magic);
#define MAGIC(name)                         \
	if (magic && !strcmp(magic, #name)) \
	load.magic = name
	MAGIC(RT_DEV_BINARY_MAGIC_ELF);
	MAGIC(RT_DEV_BINARY_MAGIC_ELF_AIVEC);
	MAGIC(RT_DEV_BINARY_MAGIC_ELF_AICUBE);
	load.intercore_sync =
		cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(sidecar, "intercoreSync")) ==
		1;
	return create_from_file(path, load, handle);
}

/* The JSON file lists the operators. Their code is in the file beside it, or on the device. */
static int load_for_cpu(const char *path, const cJSON *operators, struct load load,
			rtBinHandle *handle)
{
	char code[SIBLING_BYTES];
	int result;

	REQUIRE(load.cpu_mode != CPU_MODE_FROM_DATA && handle);
	REQUIRE(find_sibling(path, load.cpu_mode == CPU_MODE_WITH_LIBRARY ? ".so" : ".json", code));
	TRY(create_from_file(code, load, handle));
	result = add_described_functions(*handle, operators);
	if (result)
		destroy(*handle);
	return result;
}

struct binary *load_cpu_library(const char *path)
{
	rtBinHandle binary = NULL;

	create_from_file(path, (struct load){ .magic = RT_DEV_BINARY_MAGIC_ELF_AICPU }, &binary);
	return binary;
}

rtError_t sim_rtsBinaryLoadFromFile(const char *path, const rtLoadBinaryConfig_t *config,
				    rtBinHandle *handle)
{
	struct load load;
	cJSON *sidecar;
	int result;

	TRY(read_options(config, &load));
	REQUIRE(path);
	sidecar = read_sidecar(path);
	result = (load.magic == RT_DEV_BINARY_MAGIC_ELF_AICPU ? load_for_cpu : load_for_cores)(
		path, sidecar, load, handle);
	cJSON_Delete(sidecar);
	return result;
}

rtError_t sim_rtDevBinaryUnRegister(void *handle)
{
	TRY(handle_check(HANDLE_BINARY, handle));
	destroy(handle);
	return 0;
}

rtError_t sim_rtsBinaryGetDevAddress(rtBinHandle handle, void **address, uint32_t *size)
{
	struct binary *binary = handle;
	struct device *device;

	TRY(handle_check(HANDLE_BINARY, binary));
	REQUIRE(address && size);
	TRY(current_device(&device));
	TRY(binary_upload(binary));
	*address = (void *)binary_address(binary, device);
	*size = (uint32_t)binary->image_size;
	return 0;
}

MODEL(rtDevBinaryRegister, register_binary(a0, false, false, a1))
MODEL(rtRegisterAllKernel, register_binary(a0, true, false, a1))
MODEL(rtBinaryLoad, register_binary(a0, true, true, a1))
MODEL(rtBinaryLoadWithoutTilingKey, create(a0, a1, (struct load){ 0 }, true, a2))
SAME_MODEL(rtBinaryUnLoad, rtDevBinaryUnRegister)
SAME_MODEL(rtsBinaryUnload, rtDevBinaryUnRegister)
