/* What ACL answers without a device: versions, types, and the wrapper of a buffer. */
#include <stdlib.h>
#include <string.h>

#include "sim/acl/layer.h"
#include "sim/half.h"

#define VERSION_TEXT "9.2.0"
#define VERSION_NUMBER 90200000

struct aclDataBuffer {
	void *address;
	size_t bytes;
};

static int find_package(const char *name, const void *answer)
{
	EXPECT(name && answer);
	return strcmp(name, "runtime") ? ACL_ERROR_INVALID_FILE : 0;
}

aclError sim_aclsysGetVersionStr(char *package, char *text)
{
	TRY(find_package(package, text));
	memcpy(text, VERSION_TEXT, sizeof(VERSION_TEXT));
	return 0;
}

aclError sim_aclsysGetVersionNum(char *package, int32_t *number)
{
	TRY(find_package(package, number));
	*number = VERSION_NUMBER;
	return 0;
}

aclError sim_aclGetCannAttributeList(const aclCannAttr **list, size_t *count)
{
	static const aclCannAttr all[] = { ACL_CANN_ATTR_INF_NAN, ACL_CANN_ATTR_BF16,
					   ACL_CANN_ATTR_JIT_COMPILE };
	bool is_recent = soc_is("Ascend910B") || soc_is("Ascend910_93") || soc_is("Ascend950") ||
			 soc_is("Ascend350");

	EXPECT(list && count);
	/* Every chip has the last. */
	*count = is_recent ? ARRAY_SIZE(all) : 1;
	*list = all + ARRAY_SIZE(all) - *count;
	return 0;
}

aclError sim_aclGetCannAttribute(aclCannAttr attribute, int32_t *available)
{
	const aclCannAttr *list;
	size_t count;

	EXPECT(available && attribute >= 0 && attribute <= ACL_CANN_ATTR_JIT_COMPILE);
	TRY(sim_aclGetCannAttributeList(&list, &count));
	*available = attribute >= *list;
	return 0;
}

size_t sim_aclDataTypeSize(aclDataType type)
{
	static const uint8_t bits[] = {
#define DATA_TYPE(type, name, bits) [type] = bits,
#include "cann/data_types.def"
	};

	if (type == ACL_STRING || type == ACL_DT_UNDEFINED)
		return 0;
	/* The runtime's answer for all that it does not know, the newest types among them. */
	if ((unsigned)type > ACL_FLOAT8_E8M0 || !bits[type])
		return sizeof(int64_t);
	return (bits[type] + 7) / 8;
}

aclDataBuffer *sim_aclCreateDataBuffer(void *address, size_t bytes)
{
	aclDataBuffer *buffer = malloc(sizeof(*buffer));

	if (buffer)
		*buffer = (aclDataBuffer){ address, bytes };
	return buffer;
}

FORWARD(aclDestroyDataBuffer, a0, (free((void *)a0), 0))
MODEL(aclGetDataBufferAddr, a0 ? a0->address : NULL)
MODEL(aclGetDataBufferSizeV2, a0 ? a0->bytes : 0)
MODEL(aclFloat16ToFloat, half_to_float(a0))
MODEL(aclFloatToFloat16, half_from_float(a0))
